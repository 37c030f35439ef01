"""The supervisor of the built-in classifiers.

Each stage is a fork of this process, so that none pays for loading libraries or for compiling.
"""

import contextlib
import json
import os
from functools import cache
from pathlib import Path

import numpy as np

from taxbench.classifiers import builtin
from taxbench.classifiers.runner.supervisor import RENEW, Request, Start, serve

REHEARSAL_SIZE = 12


def train(request: Request) -> None:
    model = builtin.train(
        request["classifier"],
        Path(request["reference"]).read_text().split(),
        np.load(request["taxonomy"]),
        alphabet=request["alphabet"],
        threads=request["threads"],
        ranks=request["ranks"],
        **request["options"],
    )
    model.save(request["model"])
    Path("details.json").write_text(json.dumps(model.details))


def classify(request: Request) -> None:
    model = builtin.load(request["classifier"], request["model"], threads=request["threads"])
    guess = model.classify(Path(request["queries"]).read_text().split())
    with Path(request["output"]).open("wb") as output:
        np.savez(output, **guess._asdict())


def prepare(request: Request) -> Start:
    _rehearse(request["classifier"], request["alphabet"])
    return train if request["stage"] == "train" else classify


@cache
def _rehearse(name: str, alphabet: str) -> None:
    """Load what the classifier needs, by running it on a few random sequences."""
    letters = np.random.default_rng(0).choice(list("ACGT"), (REHEARSAL_SIZE, 60))
    sequences = ["".join(row) for row in letters]
    species = np.arange(REHEARSAL_SIZE) // 2
    lineages = np.column_stack([species // 2, species + REHEARSAL_SIZE])
    with contextlib.suppress(Exception):  # If it matters, the real stage fails too, and has a log.
        builtin.train(name, sequences, lineages, alphabet=alphabet).classify(sequences)


if __name__ == "__main__":
    _rehearse("kmer-top-hit", "nt")  # All of them need what this one does.
    status = RENEW
    while status == RENEW:  # Each classifier starts from here, so that none carries another's libraries.
        if not os.fork():
            serve(prepare)
        status = os.waitstatus_to_exitcode(os.wait()[1])
    os._exit(0)
