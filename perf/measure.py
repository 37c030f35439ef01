"""What a whole process costs."""

import os
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from typing import NamedTuple


class Cost(NamedTuple):
    wall: float
    cpu: float
    mebibytes: float
    output: str = ""

    def __str__(self) -> str:
        return f"{self.wall:7.2f} s wall {self.cpu:7.2f} s CPU {self.mebibytes:6.0f} MiB"


def measure(
    *command: object, cwd: Path | None = None, limit: float = 3600, keep_output: bool = False
) -> Cost:
    """Raise TimeoutError past the limit, and exit with the command's messages if it fails."""
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), cwd=cwd, stdout=out, stderr=err)
        timer = threading.Timer(limit, process.terminate)
        timer.start()
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        timer.cancel()
        out.seek(0)
        err.seek(0)
        if wall >= limit:
            raise TimeoutError
        if status:
            sys.exit(f"{command} failed:\n{err.read()}")
        return Cost(
            wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, out.read() if keep_output else ""
        )


def taxbench(
    *arguments: object, cwd: Path | None = None, limit: float = 3600, checkout: Path | None = None
) -> Cost:
    """A command of this installation, or of another `checkout` in which `uv sync` has been run."""
    programs = checkout.resolve() / ".venv" / "bin" if checkout else Path(sys.executable).parent
    return measure(programs / "taxbench", *arguments, cwd=cwd, limit=limit)
