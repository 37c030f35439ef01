"""The letters of each alphabet, in the order of their codes."""

LETTERS = {"nt": "ACGT", "aa": "ACDEFGHIKLMNPQRSTVWY"}
