"""A user's classifier, for the tests: the reference with most bases in the same places."""

import json
import os
import sys
import time
from pathlib import Path

HERE = Path(__file__).parent


def read_fasta(file):
    lines = Path(file).read_text().split()
    return dict(zip((line[1:] for line in lines[::2]), lines[1::2], strict=True))


def train(reference, taxonomy, model):
    lineages = dict(line.split("\t") for line in Path(taxonomy).read_text().splitlines())
    known = {sequence: lineages[name] for name, sequence in read_fasta(reference).items()}
    Path(model, "known.json").write_text(json.dumps(known))


def classify(model, queries, output, ranks, confidence):
    known = json.loads(Path(model, "known.json").read_text())
    rows = ["query_id\trank\tcall\ttaxon\tconfidence"]
    for name, query in read_fasta(queries).items():
        best = max(known, key=lambda sequence: sum(map(str.__eq__, sequence, query)))
        names = known[best].rstrip(";").split(";")
        called = zip(ranks.split(","), names[::-1] if fault == "upside down" else names, strict=True)
        rows += [
            f"{name * (1 + (fault == 'strangers'))}\t{rank}\tnamed\t{taxon}\t{confidence}"
            for rank, taxon in called
        ]
    if fault != "nothing":
        Path(output).write_text({"rubbish": "oh dear", "empty": ""}.get(fault, "\n".join(rows) + "\n"))


stage, *arguments = sys.argv[1:]
files = {str(file): file.read_text() for file in Path("../..").rglob("*") if file.is_file()}
with (HERE / "seen.jsonl").open("a") as notes:
    seen = {
        "stage": stage,
        "files": files,
        "environment": dict(os.environ),
        "argv": sys.argv,
        "pid": os.getpid(),
    }
    print(json.dumps(seen), file=notes)
fault, call = json.loads((HERE / "fault.json").read_text()) if (HERE / "fault.json").exists() else (None, 0)
if call != len((HERE / "seen.jsonl").read_text().splitlines()):
    fault = None
if fault == "hang":
    time.sleep(60)
(train if stage == "train" else classify)(*arguments)
if fault == "crash":
    sys.exit("the disk is on fire")
