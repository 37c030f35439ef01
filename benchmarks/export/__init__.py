"""A benchmark as files for the author of a method."""
