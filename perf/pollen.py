"""The pollen study's comparisons on public plant libraries: `python perf/pollen.py DATA OUT`.

DATA has the folders plant-its2-bavaria, plant-its2-rosales, plant-ohio and plant-rbcl. OUT gets the
registry, and a second call resumes there. It needs BLAST, and prints the tables of docs/studies/pollen.md.
"""

import logging
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

import taxbench
from taxbench.benchmarks.export.dialects import write_fasta
from taxbench.ingest.references import read_library

RANKS = ["family", "genus", "species"]
METHODS = ["top-hit", "top-hit-plus", "top-n", "top-n-plus"]
PRIMERS = {
    "its2": "ATGCGATACTTGGTGTGAAT,TCCTCCGCTTATTGATATGC",
    "rbcl": "ATGTCACCACAAACAGAGACTAAAGC,AGGGGACGACCATACTTGTTCA",
}
# As in the study, a sample of the queries is searched.
SAMPLE = {"rosales": 1000, "its2": 1500, "rbcl": 500}
AMPLICON_SAMPLE = 300
RECALL = """
SELECT benchmark, reads, query_group, replace(classifier, 'blast-', '') AS method, rank,
    numerator, denominator
FROM group_metrics WHERE setting = 'MP' AND partition = 'all' AND metric = 'recall'
"""


@dataclass
class PollenLibrary:
    out: Path

    @property
    def db(self) -> Path:
        return self.out / "pollen.duckdb"

    def library(self, name: str, *files: tuple[Path, Path | None]) -> pd.DataFrame:
        """Several libraries as one table. Where they disagree on a genus's family, the first one holds."""
        parts = [read_library(*each, ranks=RANKS) for each in files]
        table = pd.concat([each.records[["id", "sequence"]].join(each.names.astype("str")) for each in parts])
        table = table.drop_duplicates("id").dropna(subset="genus")
        table["family"] = table.groupby("genus")["family"].transform("first")
        table[["id", *RANKS, "sequence"]].to_csv(self.out / f"{name}.tsv", sep="\t", index=False)
        return table

    def split(self, name: str, library: str, **options: Any) -> None:
        marker = "rbcL" if library == "rbcl" else "ITS2"
        file = self.out / f"{library}.tsv"
        taxbench.split_benchmark(
            name, marker=marker, library=file, min_length=100, dereplicate=True, db=self.db, **options
        )

    def reads(self, benchmark: str, reads: str) -> pd.Series:
        query = "SELECT id, sequence FROM sequences WHERE benchmark = ? AND reads = ? ORDER BY md5(id)"
        return taxbench.sql(query, [benchmark, reads], db=self.db).set_index("id")["sequence"]

    def search(self, benchmark: str, name: str, reads: pd.Series) -> None:
        write_fasta(fasta := self.out / "reads.fasta", reads.index.to_series(), reads)
        taxbench.add_reads(benchmark, reads=name, fasta=fasta, db=self.db)
        taxbench.run(
            "blast",
            benchmark=benchmark,
            reads=name,
            methods=METHODS,
            options={"hits": 15},
            name="blast",
            db=self.db,
        )

    def cross_validate(self, name: str, checklist: Path) -> None:
        self.split(name, name, checklist=checklist)
        self.split(f"{name}-leaked", name, design="leaked")
        sample = self.reads(name, "full").head(SAMPLE[name])
        for benchmark in (name, f"{name}-local", f"{name}-leaked"):
            self.search(benchmark, "sample", sample)

    def restrict(self, name: str, library: str, open_ends: bool) -> None:
        """The three combinations, on the same queries."""
        self.split(name, library, primers=PRIMERS[library], open_ends=open_ends)
        amplicons = self.reads(name, "amplicon").head(AMPLICON_SAMPLE)
        self.search(name, "whole", self.reads(name, "full")[amplicons.index])
        self.search(name, "cut", amplicons)
        self.search(f"{name}-restricted", "cut", amplicons)


def show(title: str, counts: pd.DataFrame, rows: list[str]) -> None:
    sums = counts.groupby([*rows, "rank"])[["numerator", "denominator"]].sum()
    table = (100 * sums["numerator"] / sums["denominator"]).unstack()[RANKS]
    table.insert(0, "queries", sums["denominator"].unstack()["species"])
    print(f"\n{title}: recall in percent\n\n{table.reset_index().to_markdown(index=False, floatfmt='.1f')}")


def report(db: Path) -> None:
    counts = taxbench.sql(RECALL, db=db)
    sampled, best = counts["reads"] == "sample", counts["method"] == "top-hit-plus"
    local, leaked = (counts["benchmark"].str.endswith(end) for end in ("-local", "-leaked"))
    show("Vote methods", counts[sampled & ~local & ~leaked], ["benchmark", "method"])
    show("Leaked against 10-fold", counts[sampled & best & ~local], ["benchmark"])
    show("Restricted against general", counts[~sampled & best], ["benchmark", "reads"])
    show("Local against world", counts[sampled & best & ~leaked], ["benchmark", "query_group"])
    sizes = """
        SELECT benchmark, reference_size, reads, read_sets.queries, median_length, share_in_reference
        FROM benchmarks JOIN read_sets USING (benchmark) WHERE reads IN ('full', 'amplicon') ORDER BY ALL
    """
    print(f"\n{taxbench.sql(sizes, db=db).to_markdown(index=False)}")


def main(data: Path, out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    study = PollenLibrary(out)
    rosales, bavaria = data / "plant-its2-rosales", data / "plant-its2-bavaria"

    def ohio(marker: str) -> list[tuple[Path, None]]:
        return [(data / "plant-ohio" / f"{marker}_{part}.fasta.gz", None) for part in ("Training", "Testing")]

    stem = "ITS2_Rosales_Restricted"
    study.library("rosales", (rosales / f"{stem}.fasta.gz", rosales / f"{stem}.tsv.gz"))
    study.library("its2", (bavaria / "viridiplantae_bavaria_2015.fa.gz", None), *ohio("ITS2"))
    world = data / "plant-rbcl" / "rbcL_sample.fa.gz", data / "plant-rbcl" / "rbcL_sample.tax.gz"
    study.library("rbcl", *ohio("rbcL"), world)
    study.library("ohio", *ohio("rbcL"))["species"].dropna().to_csv(out / "ohio.txt", index=False)

    study.cross_validate("rosales", rosales / "Rosales_Belgium.tsv.gz")
    study.cross_validate("its2", bavaria / "bayern.species.cleaned.txt.gz")
    study.cross_validate("rbcl", out / "ohio.txt")
    for library in PRIMERS:
        study.restrict(f"{library}-both-primers", library, open_ends=False)
        study.restrict(f"{library}-one-primer", library, open_ends=True)
    report(study.db)


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    main(*map(Path, sys.argv[1:3]))
