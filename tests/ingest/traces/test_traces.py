import logging

import pytest

from taxbench import InputError, TaxbenchError
from taxbench.ingest.traces import TraceOptions, read_traces
from taxbench.ingest.traces.measurement import Measurement


def verbose(command, elapsed="1:02.50"):
    return (
        f'\tCommand being timed: "{command}"\n\tUser time (seconds): 1.00\n'
        "\tPercent of CPU this job got: 180%\n"
        f"\tElapsed (wall clock) time (h:mm:ss or m:ss): {elapsed}\n"
        "\tMaximum resident set size (kbytes): 2048\n\tExit status: 0\n"
    )


DEFAULT = "0.06user 0.04system 0:00.13elapsed 81%CPU (0avgtext+0avgdata 100maxresident)k\n0inputs+0outputs\n"


@pytest.fixture
def trace(write):
    return lambda text, name="run.log", **options: read_traces([write(text, name)], TraceOptions(**options))


def test_gnu_time_among_other_output(trace):
    log = (
        "Loading\n" * 300
        + verbose("makeblastdb -in x", "1:00:02")
        + "done: 100%"
        + verbose('blastn -outfmt "6"')
        + DEFAULT
    )
    assert trace(log) == [
        Measurement("train", "makeblastdb -in x", 3602, 180, 2 << 20),
        Measurement("classify", 'blastn -outfmt "6"', 62.5, 180, 2 << 20),
        Measurement("classify", "run.log", 0.13, 81, 102_400),
    ]


@pytest.mark.parametrize("rest", [verbose("b")[:120], verbose("b")[:70] + verbose("c"), DEFAULT[:60]])
def test_a_cut_report_is_refused(trace, rest):
    with pytest.raises(InputError, match="line 7: the report of GNU time is cut short"):
        trace(verbose("a") + rest)


KILLED = "Command terminated by signal 9\n"
JOBS = "JobID|JobName|State|Elapsed\n"


@pytest.mark.parametrize(
    "text",
    [
        KILLED + verbose("blastn"),
        "Command exited with non-zero status 124\n" + DEFAULT,
        verbose("blastn").replace("status: 0", "status: 137"),
        verbose("blastn") + KILLED + verbose("python vote.py") + verbose("python tidy.py"),
        JOBS + "7|blast|TIMEOUT|01:00:00\n",
        JOBS + "7|blast|RUNNING|01:00:00\n",
        JOBS + "7|blast|COMPLETED|01:00:00\n7.0|blastn|OUT_OF_MEMORY|01:00:00\n",
        JOBS + "7_1|blast|FAILED|00:00:01\n7_2|blast|COMPLETED|01:00:00\n",
        "JobID|ExitCode|Elapsed\n7|0:9|01:00:00\n",
        "task_id\texit\trealtime\n1\t137\t5s\n",
        "task_id\tname\tstatus\trealtime\n1\tRUN (a)\tABORTED\t-\n2\tRUN (b)\tCOMPLETED\t5s\n",
    ],
)
def test_unfinished_work_is_no_cost(trace, text):
    with pytest.raises(TaxbenchError, match="did not finish"):
        trace(text)


@pytest.mark.parametrize(
    "text",
    [
        KILLED + verbose("blastn -num_threads 8", "9:00.00") + verbose("blastn -num_threads 2", "1:00.00"),
        JOBS + "7_1|blast|TIMEOUT|00:09:00\n8_1|blast|COMPLETED|00:01:00\n",
    ],
)
def test_only_the_try_that_finished_counts(trace, text):
    assert [each.wall_seconds for each in trace(text)] == [60]


def test_training_counts_when_only_classifying_failed(trace, caplog):
    found = trace(verbose("makeblastdb") + verbose("blastn") + KILLED + verbose("crest4"))
    assert [each.command for each in found] == ["makeblastdb"]
    assert "no cost for classifying" in caplog.text


def test_sacct_ids_that_fixed_width_cuts_short(trace):
    rows = [["JobID", "JobName", "Elapsed", "MaxRSS"], ["-" * 12] * 4]
    for job in ["12345678_10", "12345678_10+", "12345678_10+"]:  # the tasks 10, 100 and 101
        rows += [[job, "run", "00:01:00", ""], ["12345678_10+", "batch", "00:01:00", "2K"]]
        rows += [["12345678_10+", "extern", "00:01:00", ""], ["12345678_10+", "blastn", "00:00:50", "1K"]]
    found = trace("".join(" ".join(cell.ljust(12) for cell in row) + "\n" for row in rows))
    assert [(each.wall_seconds, each.peak_rss_bytes) for each in found] == [(60, 2048)] * 3


def test_snakemake_repeats_give_one_measurement(trace):
    text = "s\th:m:s\tmax_rss\tmean_load\tcpu_time\n"
    text += "90000\t1 day, 1:00:00\t10.5\t7\t180000\n70000\t19:26:40\tNA\t-\t-\n"
    assert trace(text, "train_sintax.tsv") == [
        Measurement("train", "train_sintax.tsv", 80_000, 200, 11_010_048)
    ]


def test_nextflow_units_and_failed_tasks(trace):
    text = (
        "hash\tname\tstatus\tduration\trealtime\t%cpu\tpeak_rss\tcpus\n"
        "a\tFLOW:TRAIN (x)\tCOMPLETED\t9h\t1d 2h 3m 4.5s\t219.4%\t1.5 GB\t4\n"
        "b\tSINTAX (train)\tFAILED\t1s\t1s\t-\t-\t1\n"
        "c\tSINTAX (train)\tCACHED\t1s\t337ms\t-\t-\t1\n"
        "d\tRAW\tCOMPLETED\t9000\t2500\t50.0\t4096\t1\n"
    )
    assert trace(text) == [
        Measurement("train", "FLOW:TRAIN (x)", 93_784.5, 219.4, 3 << 29, 4),
        Measurement("classify", "SINTAX (train)", 0.337, None, None, 1),
        Measurement("classify", "RAW", 2.5, 50, 4096, 1),
    ]


SACCT = [
    ["JobID", "JobName", "State", "Elapsed", "TotalCPU", "MaxRSS", "AllocCPUS", "AllocTRES"],
    ["12_4", "fit", "COMPLETED", "1-00:00:00", "2-00:00:00", "", "4", "cpu=4,gres/gpu=1"],
    ["12_4.batch", "batch", "COMPLETED", "1-00:00:01", "2-00:00:00", "2G", "4", ""],
    ["12_4.0", "python", "COMPLETED", "00:10:00", "00:00.002", "1156K", "4", ""],
    ["13", "predict", "CANCELLED by 7", "00:00:05", "00:01.000", "", "1", "cpu=1"],
    ["14", "predict", "COMPLETED", "00:01:40", "00:50.000", "", "1", "cpu=1"],
]


@pytest.mark.parametrize(
    "lines",
    [
        ["|".join(row) for row in SACCT],
        ["|".join(row) + "|" for row in SACCT],
        [" ".join(cell.rjust(17) for cell in row) for row in [SACCT[0], ["-" * 17] * 8, *SACCT[1:]]],
    ],
)
def test_sacct_joins_steps_to_their_job(trace, lines):
    assert trace("\n".join(lines) + "\n") == [
        Measurement("train", "fit", 86_400, 200, 2 << 30, 4, True),
        Measurement("classify", "predict", 100, 50, None, 1),
    ]


def test_a_bad_value_is_refused_with_its_line(trace):
    with pytest.raises(InputError, match='line 2: "soon" is not a value for realtime'):
        trace("task_id\trealtime\n1\tsoon\n")


@pytest.mark.parametrize(
    ("command", "stage"),
    [
        ("/opt/bin/makeblastdb -in ref.fa", "train"),
        ("vsearch --makeudb_usearch ref.fa --output db.udb", "train"),
        ("java -Xmx8g -jar classifier.jar train -o model", "train"),
        ("qiime feature-classifier fit-classifier-naive-bayes --i-reference-reads r.qza", "train"),
        ("Rscript scripts/LearnTaxa.R", "train"),
        ("Rscript -e DECIPHER::LearnTaxa(x)", "train"),
        ("kraken2-build --db x", "train"),
        ("gappa prepare taxonomy-tree", "train"),
        ("BUILD_DB (coi)", "train"),
        ("PREPARE_READS (coi)", "classify"),
        ("mycoai-train ref.fa", "train"),
        ("python -m tool.train --test q.fa", "train"),
        ("python tool.py --mode train", "train"),
        ("python3 make_new_db.py ref.tsv", "train"),
        ("blastn -db train -query test.fa", "classify"),
        ("vsearch --sintax q.fa --db train.fa", "classify"),
        ("/home/me/training/bin/tool train.fa q.fa", "classify"),
        ("python tool.py --train ref.fa --query q.fa", "classify"),
        ("java -jar classifier.jar classify -t train/model.properties q.fa", "classify"),
        ("qiime feature-classifier classify-sklearn --i-classifier fit.qza", "classify"),
    ],
)
def test_stages_by_default(trace, command, stage):
    assert trace(verbose(command))[0].stage == stage


def test_the_files_name_tells_when_the_command_does_not(trace):
    assert trace(verbose("./run.sh"), "train.time")[0].stage == "train"
    assert trace(DEFAULT, "train_tax_test.time")[0].stage == "classify"
    assert trace(verbose("blastn"), "train.time")[0].stage == "classify"


LOG = verbose("makeblastdb") + verbose("./one.sh ref") + verbose("./two.sh --db one")


@pytest.mark.parametrize(
    ("options", "stages"),
    [
        ({}, ["train", "classify", "classify"]),
        ({"train_command": "one*ref"}, ["train", "train", "classify"]),
        ({"classify_command": ["two.sh"]}, ["train", "classify"]),
        ({"train_command": "one", "classify_command": "two"}, ["train", "classify"]),
    ],
)
def test_patterns(trace, options, stages):
    assert [each.stage for each in trace(LOG, **options)] == stages


def test_what_was_taken_as_which_is_said(trace, caplog):
    caplog.set_level(logging.INFO, "taxbench")
    trace(LOG, classify_command="two")
    assert caplog.messages == [
        "Taken as training:\n  makeblastdb",
        "Taken as classifying:\n  ./two.sh --db one",
        "Left out:\n  ./one.sh ref",
    ]


def test_a_pattern_that_matches_nothing_is_refused(trace):
    with pytest.raises(TaxbenchError, match='matches "tree". The commands are: makeblastdb'):
        trace(LOG, train_command="tree")


def test_the_allocation_is_given(trace):
    [each] = trace(DEFAULT, cores=8, gpu=True, hardware="A100", model_bytes=5)
    assert (each.cores, each.gpu, each.hardware) == (8, True, "A100")


def test_a_trace_given_twice_or_of_another_format_is_refused(trace, write):
    with pytest.raises(InputError, match="given twice"):
        read_traces([write(DEFAULT)] * 2)
    with pytest.raises(InputError, match="It looks like gnu-time"):
        trace(DEFAULT, trace_format="sacct")


def test_traces_reach_the_resources_view(cli, write):
    table = write("id,genus\na,Aus\n", "table.csv")
    cli(
        "benchmark",
        "add",
        "b",
        "--marker",
        "COI",
        "--reference",
        write("id,genus\nr,Aus\n"),
        "--queries",
        table,
    )
    log = write(verbose("makeblastdb") + verbose("blastn", "0:03.00"), "run.log")
    cli("submit", table, "--benchmark=b", "--classifier=c", "--trace", log, "--cores=2", "--model-size=1.5K")
    query = "SELECT stage, cores, wall_seconds::int, model_bytes FROM resources WHERE stage = 'classify'"
    assert cli("sql", query, "--output=csv").out.splitlines()[1:] == ["classify,2,3,1536"]
