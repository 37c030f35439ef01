"""What EPA-ng and gappa need: a tree of the aligned references from IQ-TREE, its model and its root."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

from taxbench.classifiers.aligned import trees
from taxbench.classifiers.aligned.alignment import ALIGNED, Aligner
from taxbench.classifiers.aligned.steps import (
    Lineage,
    call,
    read_lineages,
    read_originals,
    read_sequences,
    run_step,
    unpadded,
)
from taxbench.common.errors import TaxbenchError

RATES = ("A-C", "A-G", "A-T", "C-G", "C-T", "G-T")


def version() -> None:
    """Print EPA-ng's version, if the gappa that is installed is the right one."""
    said = subprocess.run(["gappa", "examine", "assign", "--help"], capture_output=True).stdout
    if b"--taxon-file" not in said:
        raise TaxbenchError(
            "The gappa on the PATH is not the one for placements. Debian's package is an unrelated program."
        )
    print(call("epa-ng", "--version"))


def train(
    fasta: str,
    taxonomy: str,
    originals: str,
    model: str,
    alphabet: str,
    threads: str,
    tree: str,
    substitutions: str,
    seed: str,
) -> None:
    folder, padded = Path(model), read_lineages(taxonomy)
    aligned = Aligner(folder, alphabet, threads).train(read_sequences(fasta), padded)
    if len(aligned) < trees.LEAST_TIPS:
        raise TaxbenchError(f"A tree needs at least {trees.LEAST_TIPS} references.\nUse a larger reference.")
    padded = {name: padded[name] for name in aligned}
    constraint = _constraint(tree, {name: unpadded(each) for name, each in padded.items()}, originals)
    data = ["-s", folder / ALIGNED, "-st", "DNA" if alphabet == "nt" else "AA"]
    search = ["-m", f"{substitutions}+G4", "-fast", "-keep-ident", "-seed", seed]
    call("iqtree2", *data, *constraint, *search, "-T", threads, "-pre", "fitted")
    shutil.copy("fitted.treefile", folder / "tree.newick")
    (folder / "model.txt").write_text(fitted_model(Path("fitted.iqtree").read_text(), substitutions))
    (folder / "outgroup.txt").write_text(
        "\n".join(trees.outgroup(trees.read_tree("fitted.treefile"), padded))
    )
    # With the padding, a query beside a reference of no species gets no species, and not a novel one.
    (folder / "taxa.tsv").write_text("".join(f"{name}\t{';'.join(each)}\n" for name, each in padded.items()))


def place(fasta: str, model: str, alphabet: str, threads: str) -> None:
    """Write `epa_result.jplace`."""
    folder = Path(model)
    Aligner(folder, alphabet, threads).align_queries(fasta, "queries.aln")
    inputs = ["--tree", folder / "tree.newick", "--ref-msa", folder / ALIGNED, "--query", "queries.aln"]
    call("epa-ng", *inputs, "--model", (folder / "model.txt").read_text(), "--threads", threads)


def fitted_model(report: str, substitutions: str) -> str:
    """The model in IQ-TREE's report, as EPA-ng spells it."""

    def numbers(*labels: str) -> str:
        found = [re.findall(rf"{re.escape(label)} +([0-9.]+)", report)[0] for label in labels]
        return "{" + "/".join(found) + "}"

    if substitutions == "GTR":
        substitutions += numbers(*(f"{pair}:" for pair in RATES))
        substitutions += "+FU" + numbers(*(f"pi({base}) =" for base in "ACGT"))
    return f"{substitutions}+G4{numbers('Gamma shape alpha:')}"


def _constraint(tree: str, lineages: dict[str, Lineage], originals: str) -> list[str]:
    """IQ-TREE's arguments for the option `tree`."""
    if tree == "free":
        return []
    if tree == "taxonomy":
        clades = trees.taxonomy_tree(lineages)
    else:
        clades = trees.users_tree(tree, lineages, read_originals(originals))
    Path("constraint.newick").write_text(trees.newick(clades) + ";\n")
    return ["-g", "constraint.newick"] if trees.constrains(clades) else []


if __name__ == "__main__":
    sys.setrecursionlimit(100_000)  # A tree can be nearly as deep as it has tips.
    run_step(version, train, place)
