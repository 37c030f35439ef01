"""A classifier that knows when a taxon is new. docs/novelty.md describes the method."""
