"""Figures: what each shows, and how it is drawn for a page or for a paper."""
