"""A benchmark registry and leaderboard for classifiers of DNA barcodes.

Each command is one of the functions in __init__.pyi. They load on first use, so that commands start quickly.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
