"""Unlabelled reads in, the long table out, with no registry."""

import json
import logging
from collections.abc import Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple, Unpack

import numpy as np
import pandas as pd
import pyarrow as pa
from tqdm import tqdm

from taxbench.classifiers import builtin
from taxbench.classifiers.read_survey import ReadSurvey, survey_reads
from taxbench.common.errors import InputError, TaxbenchError
from taxbench.common.outputs import writing_folder
from taxbench.common.paths import PathLike
from taxbench.common.wording import counted
from taxbench.ingest.predictions.convert import long_table
from taxbench.ingest.predictions.normalise import Predictions
from taxbench.ingest.references import LibraryOptions, read_library
from taxbench.ingest.references.library import Library
from taxbench.ingest.text.source import Source, TableLike, name_of
from taxbench.sequences.kmers import Packed, pack
from taxbench.taxonomy.taxa import build_taxonomy

DEFAULT = "novelty"
READS_PER_THREAD = 12_288
DECIMALS = 4
log = logging.getLogger("taxbench")


class TrainingOptions(LibraryOptions, total=False):
    """How to read the reference, the `primers` to cut it by, and the classifier's own `options`."""

    reference_taxonomy: TableLike | None
    ranks: str | Sequence[str] | None
    primers: str | None
    options: Mapping[str, Any] | None


class ClassifyOptions(TrainingOptions, total=False):
    """`model` is a folder that `save_model` wrote, and takes the place of the reference.

    `novel_share` is the share of the reads that are expected to be of species that the reference lacks,
    or "auto" to estimate it from them.
    """

    classifier: str | None
    threads: int
    model: PathLike | None
    save_model: PathLike | None
    overwrite: bool
    novel_share: float | str | None


def classify(
    fasta: TableLike, reference: TableLike | None = None, **settings: Unpack[ClassifyOptions]
) -> pd.DataFrame:
    """Classify reads, and give the long table: a row per read and rank with a call."""
    return pd.concat(classify_in_batches(fasta, reference, **settings), ignore_index=True)


def classify_in_batches(
    fasta: TableLike, reference: TableLike | None = None, **settings: Unpack[ClassifyOptions]
) -> Iterator[pd.DataFrame]:
    """Like `classify`, a few thousand reads at a time, so that memory hardly grows with their number."""
    threads, novel_share = settings.get("threads", 1), settings.get("novel_share")
    if threads < 1:
        raise TaxbenchError(f"threads must be at least 1, not {threads}.")
    if novel_share is not None:
        builtin.check_options(settings.get("classifier") or DEFAULT, {"novel_share": novel_share})
    reads = survey_reads(Source(fasta), READS_PER_THREAD * threads)
    if (settings.get("classifier") or DEFAULT) not in builtin.BUILTINS:
        yield _by_recipe(reads, reference, settings)
        return
    trained = _trained(reference, settings, reads)
    reads.require_alphabet(trained.model.alphabet, "reference")
    if folder := settings.get("save_model"):
        inputs = [fasta, reference, settings.get("reference_taxonomy"), settings.get("taxdump")]
        overwrite = settings.get("overwrite", False)
        with writing_folder(folder, "model", overwrite=overwrite, inputs=inputs) as draft:
            trained.save(draft)
    novel_share = trained.model.details.get("novel_share") if novel_share is None else novel_share
    if novel_share is not None:
        trained.model.expect(novel_share, reads.sample if novel_share == builtin.AUTO else [])
    silent = 0
    with tqdm(desc="Classifying", total=reads.count, unit=" reads", disable=None, leave=False) as progress:
        for batch in reads.batches():
            guess, ties = trained.model.classify_with_ties(batch["sequence"].tolist())
            silent += (guess.taxa[:, 0] == builtin.NO_CALL).sum()
            progress.update(len(batch))
            yield trained.table(batch, guess, ties)
    log.info(f"Classified {counted(reads.count, 'read')} with {trained.classifier}; {silent:,} have no call.")


def _by_recipe(reads: ReadSurvey, reference: TableLike | None, settings: ClassifyOptions) -> pd.DataFrame:
    """An outside tool's calls. It is given all the reads at once."""
    from taxbench.classifiers.outside import run_recipe
    from taxbench.classifiers.recipe import find_recipe

    name = find_recipe(classifier := str(settings.get("classifier"))).name
    if reference is None or settings.get("model") or settings.get("save_model"):
        raise TaxbenchError(f"{name} is trained each time: it needs a reference, and has no saved model.")
    library = _read_library(reference, settings, reads)
    reads.require_alphabet(library.alphabet, "reference")
    asked = pd.concat(reads.batches()).drop_duplicates("id")
    found = run_recipe(
        classifier, library, asked, options=settings.get("options"), threads=settings.get("threads", 1)
    )
    return long_table(found).assign(classifier=found.written_by)


@dataclass
class Trained:
    """A model, with the name of each of its taxon ids."""

    classifier: str
    model: builtin.Model
    taxa: pd.Index

    def table(self, reads: pd.DataFrame, guess: builtin.Guess, ties: builtin.Ties) -> pd.DataFrame:
        ids, ranks = guess.taxa.clip(min=builtin.NO_CALL), self.model.ranks
        names = {rank: self.taxa.array.take(ids[:, i], allow_fill=True) for i, rank in enumerate(ranks)}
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
        last_rows = np.cumsum((guess.taxa != builtin.NO_CALL).sum(axis=1)) - 1
        alternatives = pd.Series(self._listed(ties), last_rows[list(ties)], dtype="str")
        return calls.assign(alternatives=alternatives, classifier=self.classifier)

    def _listed(self, ties: builtin.Ties) -> list[str]:
        ids = sorted({taxon for taxa in ties.values() for taxon in taxa})
        names = dict(zip(ids, self.taxa.take(ids).tolist(), strict=True)) | {
            builtin.NO_CALL: "and maybe more"
        }
        return ["; ".join(names[taxon] for taxon in taxa) for taxa in ties.values()]

    def save(self, folder: Path) -> None:
        self.model.save(folder)
        names = {"classifier": self.classifier, "taxa": self.taxa.tolist()}
        (folder / "taxa.json").write_text(json.dumps(names))


def _trained(reference: TableLike | None, settings: ClassifyOptions, reads: ReadSurvey) -> Trained:
    """Train a model, or load a saved one."""
    classifier, folder, threads = (
        settings.get("classifier"),
        settings.get("model"),
        settings.get("threads", 1),
    )
    if folder is None:
        if reference is None:
            raise TaxbenchError("Give a reference to learn from, or a saved model.")
        return _train(reference, classifier or DEFAULT, threads, settings, reads)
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


def _train(
    reference: TableLike, classifier: str, threads: int, settings: ClassifyOptions, reads: ReadSurvey
) -> Trained:
    options = dict(settings.get("options") or {})
    builtin.check_options(classifier, options)
    if settings.get("novel_share") == builtin.AUTO:  # Only then may one read's result depend on the others.
        options.setdefault("read_length", max(int(np.median([len(read) for read in reads.sample])), 1))
    labelled = _training_set(_read_library(reference, settings, reads))
    pa.default_memory_pool().release_unused()  # the text of the sequences makes room for their index
    log.info(f"Training {classifier} on {counted(len(labelled.lineages), 'reference')}.")
    model = builtin.train(
        classifier,
        labelled.sequences,
        labelled.lineages,
        alphabet=labelled.alphabet,
        threads=threads,
        ranks=labelled.ranks,
        **options,
    )
    return Trained(classifier, model, labelled.taxa)


class TrainingSet(NamedTuple):
    sequences: Packed
    lineages: np.ndarray
    alphabet: str
    ranks: list[str]
    taxa: pd.Index


def _read_library(reference: TableLike, settings: TrainingOptions, reads: ReadSurvey) -> Library:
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
    if library.records["sequence"].isna().any():
        raise InputError(
            name_of(reference), None, "it has lineages, but no sequences.", "Give the reference's FASTA."
        )
    if not (primers := settings.get("primers")):
        return library
    from taxbench.benchmarks.prepare.library import prepare_library

    return prepare_library(library, reads=reads.sample, primers=primers, dereplicate=False).library


def _training_set(library: Library) -> TrainingSet:
    taxonomy, lineages = build_taxonomy(library.names)
    packed, taxa = pack(library.records["sequence"], library.alphabet), pd.Index(taxonomy.taxa["name"])
    return TrainingSet(packed, lineages, library.alphabet, library.ranks, taxa)


def _load(folder: Path, threads: int) -> Trained:
    try:
        saved = json.loads((folder / "taxa.json").read_text())
        classifier, taxa = saved["classifier"], pd.Index(saved["taxa"], dtype="str")
    except (OSError, ValueError, KeyError, TypeError) as error:
        advice = "Give a folder that --save-model wrote."
        raise InputError(folder, None, f"not a readable model ({error}).", advice) from error
    return Trained(classifier, builtin.load(classifier, folder, threads=threads), taxa)
