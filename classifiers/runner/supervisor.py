"""A small process that runs commands one at a time, and measures all that each one starts.

It reads a request a line, as JSON, and answers each with a line. When its input closes, as it does however
the runner ends, it stops the command. It is apart from the runner because the kernel counts a parent's
memory in its child's peak.
"""

import contextlib
import ctypes
import json
import os
import select
import signal
import sys
import threading
import time
from collections.abc import Callable
from typing import Any

import psutil

PR_SET_CHILD_SUBREAPER = 36
RENEW = 3
MAXRSS_UNIT = 1 if sys.platform == "darwin" else 1024
SAMPLE_SECONDS = 0.05
SAMPLING_SHARE = 0.01  # of one core, at most

Request = dict[str, Any]
Start = Callable[[Request], None]


def serve(prepare: Callable[[Request], Start]) -> None:
    """Answer requests, each in a child process. `prepare` gives its job, and is not itself measured.

    An empty request ends the process with the status RENEW.
    """
    if sys.platform == "linux":
        # Orphans become ours, so that they are measured and stopped too.
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    with contextlib.suppress(BrokenPipeError):
        for line in sys.stdin:
            if not (request := json.loads(line)):
                os.write(1, b"{}\n")
                os._exit(RENEW)
            os.write(1, json.dumps(supervise(request, prepare(request))).encode() + b"\n")
    os._exit(0)  # The runner waits, and unloading compiled libraries is slow.


def supervise(request: Request, start: Start) -> dict[str, Any]:
    began = time.perf_counter()
    if not (pid := os.fork()):
        _become(request, start)
    ended: list[Any] = []
    done, announce = os.pipe()

    def wait() -> None:
        ended.extend([*os.wait4(pid, 0)[1:], time.perf_counter()])
        os.close(announce)

    (waiter := threading.Thread(target=wait)).start()
    try:
        peak, late = _watch(done, began + (request["seconds"] or float("inf")))
    finally:
        _kill_descendants()
        waiter.join()
        os.close(done)
    status, usage, end = ended
    usages = [usage, *_reap()]
    return {
        "status": None if late else os.waitstatus_to_exitcode(status),
        "wall_seconds": end - began,
        "cpu_seconds": sum(each.ru_utime + each.ru_stime for each in usages),
        "peak_rss_bytes": max(peak, *(each.ru_maxrss * MAXRSS_UNIT for each in usages)),
    }


def _become(request: Request, start: Start) -> None:
    status = 1
    try:
        log = os.open(request["log"], os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o666)
        for stream, file in enumerate([os.open(os.devnull, os.O_RDONLY), log, log]):
            os.dup2(file, stream)
        os.setpgid(0, 0)
        os.chdir(request["folder"])
        start(request)
        status = 0
    except Exception as error:
        os.write(2, f"{type(error).__name__}: {error}\n".encode())
    finally:
        os._exit(status)


def _watch(done: int, deadline: float) -> tuple[int, bool]:
    """The most memory seen in use at once, and whether the command had to be cut short."""
    peak, pause = 0, SAMPLE_SECONDS
    while (left := deadline - time.perf_counter()) > 0:
        if ready := select.select([done, 0], [], [], min(pause, left))[0]:
            return peak, done not in ready
        before = time.process_time()
        peak = max(peak, _memory())
        pause = max(SAMPLE_SECONDS, (time.process_time() - before) / SAMPLING_SHARE)
    return peak, True


def _memory() -> int:
    """What the processes hold together, with each shared page counted once. The kernel knows a lone one's."""
    processes, total = psutil.Process().children(recursive=True), 0
    for process in processes if len(processes) > 1 else ():
        with contextlib.suppress(psutil.Error):
            total += process.memory_full_info().pss if psutil.LINUX else process.memory_info().rss
    return total


def _kill_descendants() -> None:
    alive = True
    while alive:  # One may have started another in the meantime.
        alive = False
        for process in psutil.Process().children(recursive=True):
            with contextlib.suppress(psutil.Error):
                if process.status() != psutil.STATUS_ZOMBIE:
                    process.kill()
                    alive = True


def _reap() -> list[Any]:
    usages = []
    with contextlib.suppress(ChildProcessError):
        while True:
            usages.append(os.wait4(-1, 0)[2])
    return usages


def _execute(request: Request) -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    if request.get("stdout"):
        os.dup2(os.open(request["stdout"], os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o666), 1)
    os.execve(request["command"][0], request["command"], os.environ | request["environment"])


if __name__ == "__main__":
    serve(lambda request: _execute)
