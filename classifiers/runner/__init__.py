"""Running classifiers on a benchmark, and measuring them."""
