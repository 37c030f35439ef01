"""Decorators that compile a function with numba, cache it, and let threads run it side by side.

They use two of numba's private parts, which is why pyproject.toml bounds its version.
"""

from collections.abc import Callable
from typing import Any

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys


class _QuickCache(FunctionCache):
    """Loads code without first setting up the compiler, which imports scipy and takes a third of start-up."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


def compiled(function: Callable[..., Any], **options: Any) -> Any:
    dispatcher: Any = numba.njit(nogil=True, error_model="numpy", **options)(function)
    dispatcher._cache = _QuickCache(function)
    return dispatcher


def lean(function: Callable[..., Any]) -> Any:
    """For inner loops that allocate nothing: no reference counts, over which threads would contend."""
    return compiled(function, _nrt=False)
