"""What the steps share: their files, the programs that they call, and their command line."""

import json
import subprocess
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from Bio.SeqIO.FastaIO import SimpleFastaParser

from taxbench.common.errors import TaxbenchError

PADDING = "unclassified_"  # starts the names with which the dialect `mothur` continues a short lineage
SHOWN_CHARACTERS = 2000

Lineage = tuple[str, ...]


class Original(NamedTuple):
    """A reference as the user's own files know it."""

    id: str
    names: list[str]


def read_originals(file: str | Path) -> dict[str, Original]:
    return {name: Original(**each) for name, each in json.loads(Path(file).read_bytes()).items()}


def read_sequences(file: str | Path) -> dict[str, str]:
    with Path(file).open(encoding="utf-8") as lines:
        return dict(SimpleFastaParser(lines))


def write_sequences(file: str | Path, sequences: Mapping[str, str]) -> None:
    Path(file).write_text("".join(f">{name}\n{letters}\n" for name, letters in sequences.items()), "utf-8")


def read_lineages(file: str | Path) -> dict[str, Lineage]:
    """The padded lineage of each reference, from the dialect `mothur`."""
    rows = (line.split("\t") for line in Path(file).read_text("utf-8").splitlines())
    return {name: tuple(lineage.removesuffix(";").split(";")) for name, lineage in rows}


def unpadded(lineage: Lineage) -> Lineage:
    return tuple(name for name in lineage if not name.startswith(PADDING))


def call(*command: object) -> str:
    """Run a program, and give what it printed. Its chatter is shown only if it fails."""
    done = subprocess.run([*map(str, command)], capture_output=True, text=True, errors="replace")
    if done.returncode:
        said = (done.stdout[-SHOWN_CHARACTERS:] + done.stderr[-SHOWN_CHARACTERS:]).strip()
        raise TaxbenchError(f"{said}\n{command[0]} ended with status {done.returncode}.")
    return done.stdout


def run_step(*steps: Callable[..., None]) -> None:
    """Run the function that the first argument names, on the other arguments."""
    try:
        {step.__name__: step for step in steps}[sys.argv[1]](*sys.argv[2:])
    except TaxbenchError as error:
        sys.exit(str(error))
