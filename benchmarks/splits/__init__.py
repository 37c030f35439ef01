"""From one reference library to benchmarks."""
