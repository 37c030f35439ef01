"""BayesANT's input: aligned where the marker allows it, as for the study's COI, or else as for its ITS."""

from pathlib import Path

from taxbench.classifiers.aligned.alignment import ALIGNED, Aligner, Unalignable
from taxbench.classifiers.aligned.steps import read_lineages, read_sequences, run_step, write_sequences
from taxbench.common.errors import TaxbenchError


def reference(fasta: str, taxonomy: str, model: str, alphabet: str, threads: str, align: str) -> None:
    """Write `reference.tsv`: each lineage, and then its sequence."""
    sequences, lineages = read_sequences(fasta), read_lineages(taxonomy)
    if len(next(iter(lineages.values()))) < 2:
        raise TaxbenchError("BayesANT needs at least two ranks.\nChoose another classifier.")
    try:
        if align == "True":
            sequences = Aligner(Path(model), alphabet, threads).train(sequences, lineages)
    except Unalignable:
        if alphabet == "aa":
            raise
        print("The reference cannot be aligned, so BayesANT counts its 5-mers.")
    rows = ("\t".join([*lineages[name], letters]) + "\n" for name, letters in sequences.items())
    Path("reference.tsv").write_text("".join(rows), "utf-8")


def queries(fasta: str, model: str, alphabet: str, threads: str) -> None:
    """Write `prepared.fasta`, in the form that the model was trained on."""
    if Path(model, ALIGNED).exists():
        Aligner(Path(model), alphabet, threads).align_queries(fasta, "prepared.fasta")
    else:
        write_sequences("prepared.fasta", read_sequences(fasta))


if __name__ == "__main__":
    run_step(reference, queries)
