"""Names, ranks and lineages."""
