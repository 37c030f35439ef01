"""Readers of references, predictions and traces."""
