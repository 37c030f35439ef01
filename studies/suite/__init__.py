"""The standard suite: benchmarks that any machine builds alike from published files."""
