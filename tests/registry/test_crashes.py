"""Kills, Ctrl-C, a full disk and crowds. Set TAXBENCH_KILL_POINTS=50 for the long run."""

import multiprocessing
import os
import random
import shutil
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from types import SimpleNamespace

import duckdb
import pytest
from support.simulated_study import views, write_benchmark, write_calls, write_run
from support.workers import hold, run_command

import taxbench
from taxbench.registry.database import reading
from taxbench.registry.transaction import transaction

POINTS = int(os.environ.get("TAXBENCH_KILL_POINTS", 8))
KINDS = ["submit", "replace", "import", "first import"]

# Workers are forked with everything imported, so that a kill lands in the work and not in Python's start.
PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(["taxbench.cli.main", "taxbench.studies.importing", "taxbench.runs.submit"])


def start(target, *arguments):
    ours, theirs = PROCESSES.Pipe()
    (process := PROCESSES.Process(target=target, args=(theirs, *arguments))).start()
    theirs.close()
    return process, ours


def state(db):
    """What users see of each run, whether or not it is active."""
    if not db.exists():
        return None
    history = "(SELECT classifier, status, file_checksum FROM run_history)"
    return views(
        db, [history, "metrics", "resources", "(SELECT run_id, count(*) FROM store.calls GROUP BY 1)"]
    )


@pytest.fixture(scope="module")
def jobs(tmp_path_factory):
    """For each kind of write: its command, the states before and after, and its two phases' seconds."""
    folder = tmp_path_factory.mktemp("jobs")
    truth = write_benchmark(folder / "study" / "b", 3000 if POINTS < 50 else 10_000)
    write_run(folder / "study" / "old", truth, 1, "old", trace=[{"stage": "train", "wall_seconds": 1.0}])
    taxbench.import_study(folder / "study", db=(base := folder / "base.duckdb"))
    for seed in (2, 3):
        write_run(
            folder / "study" / str(seed),
            truth,
            seed,
            str(seed),
            trace=[{"stage": "train", "wall_seconds": 2.0}],
        )
    submit = ["submit", write_calls(folder / "new.tsv", truth, 4), "--benchmark", "b", "--classifier"]
    commands = [[*submit, "new"], [*submit, "old", "--replace"], *[["import", folder / "study"]] * 2]
    found = {}
    for kind, command in zip(KINDS, commands, strict=True):
        job = found[kind] = SimpleNamespace(command=command, base=None if kind == "first import" else base)
        process, pipe = begin(job, db := folder / f"{kind}.duckdb")
        times = [pipe.recv() for _ in ("started", "committing", "finished")]
        process.join()
        job.before, job.after = job.base and state(job.base), state(db)
        job.seconds = [times[1] - times[0], times[2] - times[1]]
        assert process.exitcode == 0 and job.before != job.after
    return found


def begin(job, db, file_limit=None):
    if job.base:
        shutil.copy(job.base, db)
    return start(run_command, [*job.command, "--db", db], db.with_suffix(".log"), file_limit)


def stop_at(point, job, db, how):
    """Half of the points lie before the commit, and half in the commit and the checkpoint after it."""
    phase = point // len(KINDS) % 2
    delay = random.Random(point).random() * job.seconds[phase]
    for attempt in range(20):  # A signal that comes after the end tests nothing.
        db.unlink(missing_ok=True)
        process, pipe = begin(job, db)
        for _ in range(phase + 1):
            pipe.recv()
        if not pipe.poll(delay / 2**attempt):  # The phase has not ended.
            with suppress(ProcessLookupError):
                os.kill(process.pid, how)
        process.join()
        if process.exitcode:
            return process.exitcode
    return 0


def assert_whole_or_absent(job, db, cli):
    assert (found := state(db)) in (job.before, job.after)
    assert not db.exists() or taxbench.check(db)
    assert cli(*job.command, "--db", db).status == 0
    assert state(db) == job.after
    assert not list(db.parent.glob("*draft*"))
    return "whole" if found == job.after else "absent"


@pytest.mark.long
@pytest.mark.parametrize("point", range(POINTS))
def test_kill_leaves_each_run_whole_or_absent(point, jobs, db, cli, record_property):
    job = jobs[KINDS[point % len(KINDS)]]
    assert stop_at(point, job, db, signal.SIGKILL) == -signal.SIGKILL
    record_property("outcome", assert_whole_or_absent(job, db, cli))


@pytest.mark.long
@pytest.mark.parametrize("point", range(max(8, POINTS // 3)))
def test_ctrl_c_does_too_and_shows_no_traceback(point, jobs, db, cli, record_property):
    job = jobs[KINDS[point % len(KINDS)]]
    assert stop_at(point, job, db, signal.SIGINT) == 1
    assert "Traceback" not in db.with_suffix(".log").read_text()
    assert "error" not in db.with_suffix(".log").read_text()
    record_property("outcome", assert_whole_or_absent(job, db, cli))


@pytest.mark.long
@pytest.mark.parametrize("kind", ["replace", "first import"])
@pytest.mark.parametrize("room", [1_000, 1_000_000])
def test_a_full_disk_is_an_error_or_a_whole_run(kind, room, jobs, db, cli):
    """A limit on the size of files fails writes as a full disk does, and needs no rights."""
    process, _ = begin(jobs[kind], db, room)
    process.join()
    said = db.with_suffix(".log").read_text()
    assert "Traceback" not in said
    assert process.exitcode == 0 or "could not be written" in said
    assert assert_whole_or_absent(jobs[kind], db, cli) == ("absent" if process.exitcode else "whole")


@pytest.mark.long
@pytest.mark.parametrize("first", [False, True], ids=["submits", "first imports"])
def test_eight_at_once_all_land(first, truth, study, db, tmp_path):
    commands = []
    for n in range(8):
        calls = write_run(study / str(n), truth, n, str(n)).with_name("calls.tsv")
        submit = ["submit", calls, "--benchmark", "b", "--classifier", n]
        commands.append(["import", study / "benchmarks", calls.parent] if first else submit)
    if first:
        db.unlink()
    workers = [
        start(run_command, [*each, "--db", db], tmp_path / f"{n}.log", None)
        for n, each in enumerate(commands)
    ]
    for process, _ in workers:
        process.join()
    assert [process.exitcode for process, _ in workers] == [0] * 8
    assert taxbench.sql("SELECT classifier FROM runs ORDER BY 1")["classifier"].tolist() == list("01234567")
    assert taxbench.check()


def test_threads_that_read_and_write_wait_for_each_other(truth, tmp_path):
    def work(n):
        if n % 2:
            return taxbench.sql("SELECT count(*) FROM runs", allow_files=n == 3).iat[0, 0] <= 4
        return taxbench.submit(
            write_calls(tmp_path / f"{n}.tsv", truth, n), benchmark="b", classifier=str(n)
        ).changed

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(work, range(8)))
    assert (taxbench.check().runs, taxbench.check().problems) == (4, [])


def test_a_waiting_thread_does_not_release_the_writer_s_lock(truth, db, tmp_path):
    with transaction():
        (reader := threading.Thread(target=taxbench.sql, args=["SELECT 1"])).start()
        time.sleep(0.3)
        process, _ = start(run_command, ["sql", "SELECT 1", "--db", db], tmp_path / "log", None, 0)
        process.join()
    reader.join()
    assert "still in use by another process" in (tmp_path / "log").read_text()


@pytest.mark.parametrize("holder_writes", [True, False])
def test_readers_and_writers_wait_with_a_message_and_a_limit(
    holder_writes, truth, study, db, cli, monkeypatch
):
    command = ["sql", "SELECT 1"] if holder_writes else ["import", study]
    process, pipe = start(hold, db, holder_writes)
    pipe.recv()
    monkeypatch.setenv("TAXBENCH_WAIT", "0.3")
    refused = cli(*command)
    assert refused.status == 1
    assert "Waiting up to 0.3 s" in refused.err and "still in use by another process" in refused.err
    monkeypatch.setenv("TAXBENCH_WAIT", "60")
    threading.Timer(0.5, pipe.send, ["let go"]).start()
    assert cli(*command).status == 0
    process.join()


def test_an_error_that_was_caught_cannot_pass_for_a_commit(truth):
    with pytest.raises(taxbench.TaxbenchError, match="Nothing was stored"), transaction() as tx:
        tx.sql.execute("INSERT INTO store.markers VALUES ('COI')")
        with pytest.raises(duckdb.ConstraintException):
            tx.sql.execute("INSERT INTO store.markers VALUES ('COI')")
    with reading() as connection:
        assert connection.execute("FROM store.markers").fetchall() == [("ITS",)]


@pytest.mark.parametrize("stale_open_fails", [False, True])
def test_a_commit_made_while_the_file_is_being_opened_is_seen(
    stale_open_fails, truth, db, tmp_path, monkeypatch
):
    """DuckDB reads the header, then locks. A copy from before the commit stands for that stale header."""
    connect, stale = duckdb.connect, shutil.copy(db, tmp_path / "stale.duckdb")

    def overtaken(path, **settings):
        monkeypatch.setattr(duckdb, "connect", connect)
        taxbench.submit(write_calls(tmp_path / "calls.tsv", truth, 1), benchmark="b", classifier="late")
        if stale_open_fails:
            raise duckdb.IOException("Could not read enough bytes from file")
        return connect(stale, **settings)

    monkeypatch.setattr(duckdb, "connect", overtaken)
    assert taxbench.sql("SELECT classifier FROM runs")["classifier"].tolist() == ["late"]
