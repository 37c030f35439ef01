"""Submitting and withdrawing classifiers' results and costs."""
