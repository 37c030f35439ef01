"""What the crash tests run in other processes."""

import os
import resource
import signal
import sys
import time

import duckdb
from sqlmodel import Session

from taxbench.cli.main import main


def run_command(pipe, arguments, log, file_limit, wait=300):
    """Run a command, and send the times at which it starts, begins to commit, and ends."""
    commit = Session.commit

    def announced(session):
        pipe.send(time.monotonic())
        commit(session)

    Session.commit = announced
    os.environ["TAXBENCH_WAIT"] = str(wait)
    sys.stdout = sys.stderr = log.open("w", buffering=1)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if file_limit:
        resource.setrlimit(resource.RLIMIT_FSIZE, (file_limit, file_limit))
    pipe.send(time.monotonic())
    try:
        main([str(each) for each in arguments])
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        pipe.send(time.monotonic())


def hold(pipe, db, writes):
    with duckdb.connect(db, read_only=not writes):
        pipe.send("holding")
        pipe.recv()
