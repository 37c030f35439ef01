"""The health of a reference library."""
