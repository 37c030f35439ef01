"""PROTAX for aligned sequences, trained by its own scripts in the order of its manual."""

import shutil
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from taxbench.classifiers.aligned.alignment import Aligner
from taxbench.classifiers.aligned.protax_taxonomy import can_learn, novel_priors, taxa_by_depth, taxonomy_file
from taxbench.classifiers.aligned.steps import (
    Lineage,
    call,
    read_lineages,
    read_originals,
    read_sequences,
    run_step,
    unpadded,
    write_sequences,
)
from taxbench.common.errors import TaxbenchError

MOST_COLUMNS = 1021  # Its programs read lines into 1,024 bytes.
SAMPLER = "amcmc.rcode_noweight.txt"
# At a rank with nothing to choose, the only taxon with references gets all its parent's probability.
CERTAIN, UNSCALED = "0 50 0 0\n", "x2mean 0 x2sd 1 x3mean 0 x3sd 1\n"


class Level(NamedTuple):
    """One rank's lines of the model's files, which are named as these fields."""

    references: str
    parameters: str
    scales: str


@dataclass
class Trainer:
    scripts: Path
    fitter: str
    samples: str
    seed: str

    def perl(self, script: str, *arguments: object) -> str:
        return call("perl", self.scripts / f"{script}.pl", *arguments)

    def level(self, depth: int, learn: bool) -> Level:
        taxa = _saved(f"taxa{depth}", self.perl("thintaxonomy", depth, "priors"))
        references = self.perl("taxrseq2numeric", depth, taxa, "references")
        if not learn:
            return Level(references, CERTAIN, UNSCALED)
        data = _saved(f"data{depth}", self._predictors(depth, taxa, _saved(f"numbers{depth}", references)))
        scaled = _saved(f"scaled{depth}", self.perl("scale_xdat", f"scales{depth}", data))
        parameters = call("Rscript", self.fitter, self.scripts / SAMPLER, scaled, self.seed)
        return Level(references, parameters, Path(f"scales{depth}").read_text())

    def _predictors(self, depth: int, taxa: Path, numbers: Path) -> str:
        """Draw the training samples, and measure each distinct one against the references."""
        labels = _saved(f"labels{depth}", self.perl("seqid2taxlevel", depth, "lineages"))
        members, drawn = f"members{depth}", f"drawn{depth}"
        self.perl("get_all_reference_sequences", depth, taxa, labels, members)
        self.perl(
            "generate_training_data", depth, taxa, labels, members, self.samples, self.seed, "no", drawn
        )
        samples = self.perl("traindat2numeric", "references", drawn).splitlines(keepends=True)
        distinct = list(dict.fromkeys(samples))
        asked = _saved(f"distinct{depth}", "".join(distinct))
        rows = call("create_xdata_best2", taxa, "references", numbers, asked).splitlines(keepends=True)
        measured = dict(zip(distinct, rows, strict=True))
        return "".join(measured[sample] for sample in samples)


def train(
    fasta: str,
    taxonomy: str,
    originals: str,
    ranks: str,
    model: str,
    threads: str,
    fitter: str,
    samples: str,
    seed: str,
    full_taxonomy: str,
) -> None:
    trainer, names = Trainer(find_scripts(), fitter, samples, seed), ranks.split(",")
    padded = read_lineages(taxonomy)
    lineages = {name: unpadded(lineage) for name, lineage in padded.items()}
    outside = set[Lineage]()
    if full_taxonomy:
        from taxbench.classifiers.aligned.outside_taxa import outside_lineages  # It loads pandas.

        outside = outside_lineages(full_taxonomy, names, lineages, read_originals(originals))
    aligned = Aligner(Path(model), "nt", threads).train(read_sequences(fasta), padded)
    taxa = taxa_by_depth([*lineages.values(), *outside], len(names))
    used = {name: lineages[name] for name in aligned}
    learned = {depth: can_learn(depth, taxa, used.values(), rank) for depth, rank in enumerate(names, 1)}
    write_references(aligned, used)
    weights = ",".join(map(str, novel_priors(taxa)))
    _saved("priors", trainer.perl("taxonomy_priors", weights, _saved("taxonomy", taxonomy_file(taxa))))
    shutil.copy("priors", model)
    with ThreadPoolExecutor(int(threads)) as pool:
        levels = list(pool.map(trainer.level, learned, learned.values()))
    for part, lines in zip(Level._fields, zip(*levels, strict=True), strict=True):
        _saved(f"{model}/{part}", "".join(lines))


def queries(fasta: str, model: str, threads: str) -> None:
    Aligner(Path(model), "nt", threads).align_queries(fasta, "queries.aln")


def write_references(aligned: Mapping[str, str], lineages: Mapping[str, Lineage]) -> None:
    """Write the files `references` and `lineages`, in the order of the model's alignment."""
    if (columns := len(next(iter(aligned.values())))) > MOST_COLUMNS:
        raise TaxbenchError(
            f"The alignment has {columns:,} columns, and PROTAX takes at most {MOST_COLUMNS:,}.\n"
            "Cut the reference to the region of your primers with `taxbench prepare`."
        )
    paths = {name: ",".join(lineages[name]) for name in aligned}
    write_sequences("references", {f"{name} {paths[name]}": letters for name, letters in aligned.items()})
    _saved("lineages", "".join(f"{name}\t{len(lineages[name])}\t{path}\n" for name, path in paths.items()))


def find_scripts() -> Path:
    """PROTAX's manual has its training program copied in among its scripts."""
    folder = Path(shutil.which("create_xdata_best2") or "").resolve().parent
    if not (folder / SAMPLER).is_file():
        raise TaxbenchError(
            f"PROTAX's scripts are not beside create_xdata_best2, in {folder}.\n"
            "Move that program to the folder from scripts.zip, and put that folder on the PATH."
        )
    return folder


def _saved(name: str, text: str) -> Path:
    (file := Path(name)).write_text(text, "utf-8")
    return file


if __name__ == "__main__":
    run_step(train, queries)
