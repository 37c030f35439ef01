"""Figures: what each shows, and how a chart becomes an SVG file."""
