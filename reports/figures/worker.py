"""Drawing a site's figures in a process of their own, so that the build uses a second core."""

import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from taxbench.common.errors import TaxbenchError
from taxbench.reports.figures.chart import Chart


@contextmanager
def drawing_aside() -> Iterator[Callable[[Mapping[Path, Chart]], None]]:
    """Give a function to call once with the charts, by file. All are written when the block ends."""
    command = [sys.executable, "-P", "-m", __name__]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        pipe = process.stdin
        assert pipe

        def send(charts: Mapping[Path, Chart]) -> None:
            pipe.write(pickle.dumps(charts))
            pipe.flush()

        try:
            yield send
            _, messages = process.communicate()
        finally:
            process.kill()
    if process.returncode:
        raise TaxbenchError(f"The figures could not be drawn.\n{messages.decode(errors='replace')}")


def _main() -> None:
    from taxbench.reports.figures.svg import draw  # This takes a while, during which the charts are made.

    charts = pickle.load(sys.stdin.buffer)
    for file, content in zip(charts, draw(list(charts.values())), strict=True):
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(content)


if __name__ == "__main__":
    _main()
