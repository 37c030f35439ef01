"""The steps of the recipes whose tools need an alignment. Each module with a `main` is run by a recipe."""
