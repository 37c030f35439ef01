"""Unlabelled reads in, the long table out, with a built-in classifier and no registry."""

import json
import logging
from collections.abc import Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd
from tqdm import tqdm

from taxbench.classifiers import builtin
from taxbench.common.errors import InputError, TaxbenchError
from taxbench.common.outputs import writing_folder
from taxbench.common.paths import PathLike
from taxbench.ingest.predictions.convert import long_table
from taxbench.ingest.predictions.normalise import Predictions
from taxbench.ingest.references import LibraryOptions, read_library
from taxbench.ingest.references.fasta import stream_fasta
from taxbench.ingest.text.source import Source, TableLike, name_of
from taxbench.taxonomy.taxa import build_taxonomy

DEFAULT = "novelty"
READS_PER_THREAD = 8192
DECIMALS = 4
ALPHABETS = {"nt": "nucleotides", "aa": "amino acids"}
log = logging.getLogger("taxbench")


class TrainingOptions(LibraryOptions, total=False):
    """How to read the reference, and the classifier's own `options`."""

    reference_taxonomy: TableLike | None
    ranks: str | Sequence[str] | None
    options: Mapping[str, Any] | None


class ClassifyOptions(TrainingOptions, total=False):
    """`model` is a folder that `save_model` wrote, and takes the place of the reference."""

    classifier: str | None
    threads: int
    model: PathLike | None
    save_model: PathLike | None
    overwrite: bool


def classify(
    fasta: TableLike, reference: TableLike | None = None, **settings: Unpack[ClassifyOptions]
) -> pd.DataFrame:
    """Classify reads, and give the long table: a row per read and rank with a call."""
    return pd.concat(classify_in_batches(fasta, reference, **settings), ignore_index=True)


def classify_in_batches(
    fasta: TableLike, reference: TableLike | None = None, **settings: Unpack[ClassifyOptions]
) -> Iterator[pd.DataFrame]:
    """Like `classify`, a few thousand reads at a time, so that memory does not grow with their number."""
    threads = settings.get("threads", 1)
    if threads < 1:
        raise TaxbenchError(f"threads must be at least 1, not {threads}.")
    source = Source(fasta)
    alphabet = _check_reads(source)
    trained = _trained(reference, settings)
    if alphabet != trained.model.alphabet:
        cause = (
            f"the reads are {ALPHABETS[alphabet]}, but the reference has {ALPHABETS[trained.model.alphabet]}."
        )
        raise source.error(None, cause, "Give both in one alphabet.")
    if folder := settings.get("save_model"):
        inputs = [fasta, reference, settings.get("reference_taxonomy"), settings.get("taxdump")]
        overwrite = settings.get("overwrite", False)
        with writing_folder(folder, "model", overwrite=overwrite, inputs=inputs) as draft:
            trained.save(draft)
    total = silent = 0
    with tqdm(desc="Classifying", unit=" reads", disable=None, leave=False) as progress:
        for reads, _ in stream_fasta(source, READS_PER_THREAD * threads):
            guess = trained.model.classify(reads["sequence"].tolist())
            total, silent = total + len(reads), silent + (guess.taxa[:, 0] == builtin.NO_CALL).sum()
            progress.update(len(reads))
            yield trained.table(reads, guess)
    log.info(f"Classified {total:,} reads with {trained.classifier}; {silent:,} have no call.")


def _check_reads(source: Source) -> str:
    """Give the alphabet. A faulty record, or one ID for different reads, is refused before any long work."""
    hashes, lines = [], []
    for reads, alphabet in stream_fasta(source):  # noqa: B007
        hashes.append([np.fromiter(map(hash, reads[key].tolist()), np.int64) for key in ("id", "sequence")])
        lines.append(reads["line"].to_numpy())
    (ids, sequences), line = np.concatenate(hashes, axis=1), np.concatenate(lines)
    _, first, same = np.unique(ids, return_index=True, return_inverse=True)
    if len(clashes := np.flatnonzero(sequences != sequences[first[same]])):
        earlier, later = line[first[same[clashes[0]]]], line[clashes[0]]
        header = next(text for number, text in source.lines() if number == later)
        cause = f'the read "{header[1:81]}" has the same ID as a different one, on line {earlier:,}.'
        raise source.error(
            later, cause, "Give each read its own ID. An ID ends at the first blank or ;size=."
        )
    return alphabet


@dataclass
class Trained:
    """A model, with the name of each of its taxon ids."""

    classifier: str
    model: builtin.Model
    taxa: pd.Categorical

    def table(self, reads: pd.DataFrame, guess: builtin.Guess) -> pd.DataFrame:
        ids = guess.taxa.clip(min=builtin.NO_CALL)
        names = {rank: self.taxa.take(ids[:, i], allow_fill=True) for i, rank in enumerate(self.model.ranks)}
        calls = long_table(
            Predictions(
                file=self.classifier,
                ids=pd.Index(reads["id"]),
                lines=reads["line"].to_numpy(),
                names=pd.DataFrame(names),
                novel=guess.taxa == builtin.NOVEL,
                scores={"confidence": np.round(guess.confidence, DECIMALS)},
            )
        )
        return calls.assign(classifier=self.classifier)

    def save(self, folder: Path) -> None:
        self.model.save(folder)
        (folder / "taxa.json").write_text(
            json.dumps({"classifier": self.classifier, "taxa": list(self.taxa)})
        )


def _trained(reference: TableLike | None, settings: ClassifyOptions) -> Trained:
    classifier, folder, threads = (
        settings.get("classifier"),
        settings.get("model"),
        settings.get("threads", 1),
    )
    if folder is None:
        if reference is None:
            raise TaxbenchError("Give a reference to learn from, or a saved model.")
        return _train(reference, classifier or DEFAULT, threads, settings)
    if reference is not None or any(_given(settings.get(name)) for name in TrainingOptions.__annotations__):
        raise TaxbenchError("A saved model is already trained. Leave out the reference and its options.")
    trained = _load(Path(folder), threads)
    if classifier not in (None, trained.classifier):
        raise InputError(folder, None, f"this model is {trained.classifier}, not {classifier}.")
    if trained.model.release != version("taxbench"):
        log.warning(
            f"{folder} was trained by taxbench {trained.model.release or '0.2.0 or older'}, not by this "
            f"release ({version('taxbench')}). Train it again to gain from the changes since."
        )
    return trained


def _given(setting: object) -> bool:
    return setting is not None and (not isinstance(setting, Sized) or len(setting) > 0)


def _train(reference: TableLike, classifier: str, threads: int, settings: TrainingOptions) -> Trained:
    options = dict(settings.get("options") or {})
    builtin.check_options(classifier, options)
    library = read_library(
        reference,
        settings.get("reference_taxonomy"),
        ranks=settings.get("ranks"),
        format=settings.get("format"),
        taxdump=settings.get("taxdump"),
        bold_marker=settings.get("bold_marker"),
    )
    for note in library.notes:
        log.info(note)
    sequences = library.records["sequence"]
    if sequences.isna().any():
        raise InputError(
            name_of(reference), None, "it has lineages, but no sequences.", "Give the reference's FASTA."
        )
    taxonomy, lineages = build_taxonomy(library.names)
    log.info(f"Training {classifier} on {len(library):,} references.")
    model = builtin.train(
        classifier,
        sequences.tolist(),
        lineages,
        alphabet=library.alphabet,
        threads=threads,
        ranks=library.ranks,
        **options,
    )
    return Trained(classifier, model, pd.Categorical(taxonomy.taxa["name"]))


def _load(folder: Path, threads: int) -> Trained:
    try:
        saved = json.loads((folder / "taxa.json").read_text())
        classifier, taxa = saved["classifier"], pd.Categorical(saved["taxa"])
    except (OSError, ValueError, KeyError, TypeError) as error:
        advice = "Give a folder that --save-model wrote."
        raise InputError(folder, None, f"not a readable model ({error}).", advice) from error
    return Trained(classifier, builtin.load(classifier, folder, threads=threads), taxa)
