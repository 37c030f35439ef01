"""Naming unlabelled reads within a stated error, by practising on the library itself."""
