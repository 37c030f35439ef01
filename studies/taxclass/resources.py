"""The study's traces and model sizes."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from taxbench.ingest.text.source import Source
from taxbench.ingest.traces.measurement import clock_seconds
from taxbench.registry.records import ModelSize, Trace
from taxbench.studies.taxclass.classifiers import StudyClassifier

HARDWARE = "2 × Intel Xeon Gold 6230; GPU: Nvidia V100"
READS = {"testshort": "short", "test": "full"}
STEPS = ["train", "test", "testshort"]
BY_ORDER = ("bayesant", "idtaxa", "protax", "protax-a")
ROW = re.compile(r'"?(.*?)"?\t(\d+)%\t([\d:.]+)\t(\d+)')
MODEL = re.compile(r"(\d+)\s+(\w+)/models/([^/]+)/train_(nt|aa)_(?:(\w+_tax)_)?(?:cnn_|bert_)?(\d+|gpu)\b.*")


def read_study_traces(
    results: Path, entry: StudyClassifier, benchmark_id: int, alphabets: Sequence[str]
) -> list[Trace]:
    traces = []
    for path in sorted((results / entry.folder).glob("*_time.tsv")):
        source = Source(path)
        owner: dict = _allocation(path.name.split("_")[-2]) | {
            "benchmark_id": benchmark_id,
            "classifier": entry.name,
        }
        for position, (line, text) in enumerate(list(source.lines())[1:]):
            if not (row := ROW.fullmatch(text)):
                raise source.error(
                    line, "expected a command, CPU use, time and memory.", "Check the file out again."
                )
            traces += [
                Trace(
                    **owner,
                    alphabet=alphabet,
                    reads=READS.get(step),
                    stage="train" if step == "train" else "classify",
                    command=row[1],
                    cpu_percent=float(row[2]),
                    wall_seconds=clock_seconds(row[3]),
                    peak_rss_bytes=int(row[4]) * 1024,
                )
                for step, alphabet in _steps(entry, position, row[1])
                if alphabet in alphabets
            ]
    return traces


def _steps(entry: StudyClassifier, position: int, command: str) -> Iterator[tuple[str, str]]:
    """The step and alphabet that a command served."""
    if entry.folder in BY_ORDER:
        block, step = divmod(position, len(STEPS))
        if not entry.variant:
            yield STEPS[step], "aa" if block else "nt"
        elif entry.variant == ("train_tax" if block else "full_tax"):
            yield STEPS[step], "nt"
    elif command.startswith("gappa prepare taxonomy-tree"):
        yield from [("train", "nt"), ("train", "aa")]
    else:
        named = [(step, alphabet) for step in reversed(STEPS) for alphabet in ("nt", "aa")]
        yield from [(step, alphabet) for step, alphabet in named if f"{step}_{alphabet}" in command][:1]


def read_model_sizes(path: Path) -> Counter[tuple[str, ...]]:
    """Bytes by marker, folder, alphabet, variant and allocation."""
    sizes: Counter[tuple[str, ...]] = Counter()
    for _, text in Source(path).lines() if path.exists() else []:
        if row := MODEL.fullmatch(text):
            sizes[row.groups("")[1:]] += int(row[1]) * 1024
    return sizes


def model_sizes(
    sizes: Counter[tuple[str, ...]], marker: str, entry: StudyClassifier, benchmark_id: int
) -> list[ModelSize]:
    return [
        ModelSize(
            benchmark_id=benchmark_id,
            classifier=entry.name,
            alphabet=alphabet,
            bytes=size,
            **_allocation(allocation),
        )
        for (sized_marker, folder, alphabet, variant, allocation), size in sizes.items()
        if (sized_marker, folder, variant) == (marker, entry.folder, entry.variant)
    ]


def _allocation(text: str) -> dict:
    return {"cores": int(text) if text.isdigit() else 1, "gpu": text == "gpu", "hardware": HARDWARE}
