"""Sharing work on many sequences among threads."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")


def in_batches(work: Callable[[slice], T], total: int, size: int, threads: int, label: str = "") -> list[T]:
    """Share out range(total). The batches do not depend on the threads, so neither do the results.

    With a `label`, long work shows its progress on a terminal.
    """
    batches = [slice(start, min(start + size, total)) for start in range(0, max(total, 1), size)]
    results = []
    with (
        ThreadPoolExecutor(threads) as pool,
        tqdm(desc=label, total=total, leave=False, delay=1, disable=None if label else True) as progress,
    ):
        for batch, result in zip(batches, pool.map(work, batches), strict=True):
            results.append(result)
            progress.update(batch.stop - batch.start)
    return results
