"""Adding, splitting, extending, auditing and exporting benchmarks."""
