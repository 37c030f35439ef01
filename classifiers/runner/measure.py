"""Running a measured command: the runner's side of the supervisor."""

import contextlib
import json
import os
import platform
import re
import select
import subprocess
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from taxbench.common.errors import TaxbenchError

OUTSIDE = "taxbench.classifiers.runner.supervisor"
BUILT_IN = "taxbench.classifiers.runner.worker"
# These could lead a classifier to the registry, or to the files that it was made from.
HIDDEN = ("TAXBENCH_", "PWD", "OLDPWD")
THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


class Usage(NamedTuple):
    status: int | None  # minus the signal that ended it, or None if it ran out of time
    wall_seconds: float
    cpu_seconds: float
    peak_rss_bytes: int


class Meter:
    """Supervisors, each started on first use. Closing it stops what they run. It ticks each second."""

    def __init__(
        self, threads: int, registry: Path | None = None, tick: Callable[[], object] = lambda: None
    ) -> None:
        if not hasattr(os, "fork"):
            raise TaxbenchError("Classifiers can be run only on Linux and macOS.\nOn Windows, use WSL.")
        self.threads, self.registry, self.tick = threads, registry, tick
        self._supervisors: dict[str, subprocess.Popen[bytes]] = {}
        self._last: str | None = None  # built-in classifier

    def measure(self, kind: str, **request: Any) -> Usage:
        if kind == BUILT_IN:
            if self._last not in (None, request["classifier"]):
                self._ask(kind, {})
            self._last = request["classifier"]
        return Usage(**self._ask(kind, request))

    def _ask(self, kind: str, request: dict[str, Any]) -> dict[str, Any]:
        supervisor = self._start(kind)
        assert supervisor.stdin and supervisor.stdout
        with contextlib.suppress(BrokenPipeError):
            supervisor.stdin.write(json.dumps(request, default=os.fspath).encode() + b"\n")
            supervisor.stdin.flush()
        while not select.select([supervisor.stdout], [], [], 1)[0]:
            self.tick()
        if not (answer := supervisor.stdout.readline()):
            raise TaxbenchError("The process that measures classifiers was stopped.\nRun again to resume.")
        return json.loads(answer)

    def _start(self, kind: str) -> subprocess.Popen[bytes]:
        if kind not in self._supervisors:
            self._supervisors[kind] = subprocess.Popen(
                [sys.executable, "-P", "-m", kind],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=environment(self.registry) | dict.fromkeys(THREAD_LIMITS, str(self.threads)),
                start_new_session=True,
            )
        return self._supervisors[kind]

    def close(self) -> None:
        for supervisor in self._supervisors.values():
            supervisor.communicate()


def environment(registry: Path | None = None) -> dict[str, str]:
    """The variables that a tool gets: the user's, but for any that could lead it to the `registry`."""
    path = os.path.realpath(registry) if registry else None
    return {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(HIDDEN) and os.path.realpath(value) != path
    }


@cache
def processor() -> str:
    """The processor's model."""
    if sys.platform == "darwin":
        return subprocess.check_output(
            ["/usr/sbin/sysctl", "-n", "machdep.cpu.brand_string"], text=True
        ).strip()
    facts = Path("/proc/cpuinfo")
    found = facts.exists() and re.search(r"^model name\s*:\s*(.+)", facts.read_text(), re.MULTILINE)
    return " ".join(found[1].split()) if found else platform.machine()
