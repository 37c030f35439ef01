"""Reading the next files while the registry stores the last."""

import sys
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager


@contextmanager
def reading_thread() -> Iterator[Executor]:
    """A second thread, whose waiting work is dropped when the block ends."""
    # Storing makes thousands of short calls to DuckDB, and would wait 5 ms for its turn after each.
    interval, pool = sys.getswitchinterval(), ThreadPoolExecutor(1)
    sys.setswitchinterval(0.0002)
    try:
        yield pool
    finally:
        sys.setswitchinterval(interval)
        pool.shutdown(cancel_futures=True)
