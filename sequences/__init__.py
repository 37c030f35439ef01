"""K-mers, strands, nearest references, primers and translation."""
