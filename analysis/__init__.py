"""Intervals, comparisons, thresholds and two-step runs."""
