"""Each alphabet's name, and its letters in the order of their codes."""

LETTERS = {"nt": "ACGT", "aa": "ACDEFGHIKLMNPQRSTVWY"}
ALPHABETS = {"nt": "nucleotides", "aa": "amino acids"}
