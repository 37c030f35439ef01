"""Sharing work on many sequences among threads."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")


def in_batches(work: Callable[[slice], T], total: int, size: int, threads: int) -> list[T]:
    """Share out range(total). The batches do not depend on the threads, so neither do the results."""
    batches = [slice(start, min(start + size, total)) for start in range(0, max(total, 1), size)]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, batches))
