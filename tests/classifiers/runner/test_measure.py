import sys
from contextlib import closing

import psutil
import pytest

from taxbench.classifiers.runner.measure import OUTSIDE, Meter

MIB = 2**20
BURN = "import time\nwhile time.process_time() < 0.3: pass"
linux = pytest.mark.skipif(not psutil.LINUX, reason="only Linux hands orphans to their ancestor")


@pytest.fixture
def measure(tmp_path):
    with closing(Meter(1)) as meter:

        def run(code, seconds=None):
            command = [sys.executable, "-S", "-c", code]
            where = {"folder": tmp_path, "log": tmp_path / "log"}
            return meter.measure(OUTSIDE, command=command, environment={}, seconds=seconds, **where)

        yield run


def test_a_peak_is_neither_the_runners_nor_the_last_commands(measure):
    assert 200 * MIB < measure("b'x' * 200 * 2**20").peak_rss_bytes < 240 * MIB
    assert measure("pass").peak_rss_bytes < 40 * MIB


@linux
def test_processes_add_up_and_shared_pages_count_once(measure):
    code = """
import os, time
shared = b'x' * 100 * 2**20
os.fork(); os.fork()
own = b'y' * 50 * 2**20
open(f'ready{os.getpid()}', 'w')
while len(os.listdir()) < 5: time.sleep(0.05)
time.sleep(2)
"""
    assert 290 * MIB < measure(code).peak_rss_bytes < 360 * MIB


@linux
def test_the_cpu_time_of_orphans_counts(measure):
    code = f"""
import os
done, held = os.pipe()
if not os.fork():
    os.fork(); exec({BURN!r}); os._exit(0)
os.close(held); os.read(done, 1)
"""
    assert 0.6 <= measure(code).cpu_seconds < 0.9


@linux
@pytest.mark.parametrize(("end", "status"), [("time.sleep(60)", None), ("time.sleep(0.5); os._exit(4)", 4)])
def test_nothing_outlives_a_command(measure, tmp_path, end, status):
    code = f"""
import os, time
if not (pid := os.fork()):
    os.setsid(); time.sleep(60)
print(pid, flush=True)
{end}
"""
    usage = measure(code, seconds=2)
    assert usage.status == status and usage.wall_seconds < 10
    assert not psutil.pid_exists(int((tmp_path / "log").read_text()))
