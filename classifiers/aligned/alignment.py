"""One set of columns for references and queries: a profile of some references, and all fitted to it."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from Bio.Seq import reverse_complement

from taxbench.classifiers.aligned.steps import Lineage, call, read_sequences, write_sequences
from taxbench.common.errors import TaxbenchError
from taxbench.sequences.alphabets import LETTERS

PROFILE, ALIGNED = "profile.hmm", "reference.aln"  # in the model's folder
SEEDS = 100
BATCH = 2000
LEAST_BITS = 15  # A score, unlike an E-value, does not depend on the other sequences.
FULL_COLUMN = 0.8
LEAST_SHARED = 0.8
FOREIGN = {"nt": (re.compile("[^ACGTRYSWKMBDHV]"), "N"), "aa": (re.compile(f"[^{LETTERS['aa']}]"), "X")}


class Unalignable(TaxbenchError):
    def __init__(self, evidence: str) -> None:
        super().__init__(
            f"The reference cannot be aligned: {evidence}.\n"
            "This tool needs a marker of steady length, such as COI, with all references cut to one region. "
            "For others, such as ITS, choose another classifier."
        )


@dataclass
class Aligner:
    """Its working files are written to the current folder."""

    model: Path
    alphabet: str
    threads: str = "1"

    def train(self, sequences: Mapping[str, str], lineages: Mapping[str, Lineage]) -> dict[str, str]:
        """Make the profile, and give the references that fit it. Both are kept with the model."""
        self._build_profile(choose_seeds(sequences, lineages))
        aligned = self.align(sequences)
        if 2 * len(aligned) <= len(sequences):
            raise Unalignable(f"only {len(aligned):,} of its {len(sequences):,} sequences fit one profile")
        write_sequences(self.model / ALIGNED, aligned)
        return aligned

    def align_queries(self, file: str, out: str) -> None:
        queries = read_sequences(file)
        if not (aligned := self.align(queries)):
            raise TaxbenchError("No query aligns to the reference.\nCheck that they are of the same marker.")
        write_sequences(out, aligned)

    def align(self, sequences: Mapping[str, str]) -> dict[str, str]:
        """Each sequence in the profile's columns, on its strand. Those that do not fit are left out."""
        distinct, rows = list(dict.fromkeys(sequences.values())), dict[str, str]()
        for start in range(0, len(distinct), BATCH):
            batch = {f"s{i}": letters for i, letters in enumerate(distinct[start : start + BATCH])}
            rows |= {batch[name]: row for name, row in self._search(batch).items()}
        aligned = {name: rows[letters] for name, letters in sequences.items() if letters in rows}
        print(f"{len(aligned):,} of {len(sequences):,} sequences were aligned.", flush=True)
        return aligned

    def _build_profile(self, seeds: Mapping[str, str]) -> None:
        self._write("seeds.fasta", seeds)
        kind = ["--nuc", "--adjustdirection"] if self.alphabet == "nt" else ["--amino"]
        Path("seeds.aln").write_text(call("mafft", *kind, "--quiet", "seeds.fasta"))
        if (share := shared_letters([*read_sequences("seeds.aln").values()])) < LEAST_SHARED:
            raise Unalignable(f"only {share:.0%} of its letters fall in columns that most sequences fill")
        kind = ["--dna" if self.alphabet == "nt" else "--amino"]
        call("hmmbuild", *kind, "--informat", "afa", "--cpu", 0, self.model / PROFILE, "seeds.aln")

    def _search(self, sequences: Mapping[str, str]) -> dict[str, str]:
        """nhmmer would try both strands by itself, but it drops the columns that no hit reaches."""
        strands = {f"{name}/forward": letters for name, letters in sequences.items()}
        if self.alphabet == "nt":
            strands |= {f"{name}/reverse": reverse_complement(letters) for name, letters in sequences.items()}
        self._write("batch.fasta", strands)
        limits = [each for flag in ("-T", "--incT", "--domT", "--incdomT") for each in (flag, LEAST_BITS)]
        workers = 0 if self.threads == "1" else self.threads
        call(
            *("hmmsearch", *limits, "--nobias", "--cpu", workers, "--tformat", "fasta", "--notextw"),
            *("--noali", "-A", "hits.sto", self.model / PROFILE, "batch.fasta"),
        )
        return profile_columns(Path("hits.sto").read_text())

    def _write(self, file: str, sequences: Mapping[str, str]) -> None:
        foreign, unknown = FOREIGN[self.alphabet]
        write_sequences(file, {name: foreign.sub(unknown, letters) for name, letters in sequences.items()})


def choose_seeds(sequences: Mapping[str, str], lineages: Mapping[str, Lineage]) -> dict[str, str]:
    """References of usual length, spread evenly over the taxonomy."""
    lengths = [len(letters) for letters in sequences.values()]
    low, high = np.quantile(lengths, 0.25, method="lower"), np.quantile(lengths, 0.9, method="higher")
    usual = sorted(
        (name for name in sequences if low <= len(sequences[name]) <= high), key=lineages.__getitem__
    )
    count = min(SEEDS, len(usual))
    return {name: sequences[name] for name in (usual[i * len(usual) // count] for i in range(count))}


def shared_letters(rows: list[str]) -> float:
    """The share of an alignment's letters in columns that most of the rows which span them fill."""
    filled = np.array([[*row] for row in rows]) != "-"
    spans = (
        np.logical_or.accumulate(filled, axis=1) & np.logical_or.accumulate(filled[:, ::-1], axis=1)[:, ::-1]
    )
    letters = filled.sum(axis=0)
    return letters[letters >= FULL_COLUMN * spans.sum(axis=0)].sum() / letters.sum()


def profile_columns(stockholm: str) -> dict[str, str]:
    """Each sequence's longest hit on its better strand, which HMMER lists first, without its insertions."""
    strands: dict[str, str] = {}
    hits = defaultdict(list)
    for line in stockholm.splitlines():
        if line and not line.startswith(("#", "//")):
            hit, letters = line.split()
            name, strand, _ = hit.split("/")
            if strands.setdefault(name, strand) == strand:
                hits[name].append(re.sub("[a-z.]", "", letters))
    return {name: min(rows, key=lambda row: row.count("-")) for name, rows in hits.items()}
