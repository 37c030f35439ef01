"""Filtering a classifier's unlabelled output by saved rules. This needs no registry."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from taxbench.analysis.combine import combine, settled, with_ranks
from taxbench.analysis.conditions import Scores
from taxbench.analysis.layouts import phyloseq_table, qiime2_table
from taxbench.analysis.origin import refuse_other_classifier
from taxbench.analysis.rule_files import read_rules
from taxbench.analysis.rule_set import RuleSet
from taxbench.common.errors import InputError, TaxbenchError
from taxbench.common.paths import PathLike
from taxbench.common.validation import from_keywords
from taxbench.ingest.predictions import NotSearchHits, read_predictions
from taxbench.ingest.predictions.convert import carry_novel
from taxbench.ingest.predictions.normalise import Predictions
from taxbench.ingest.predictions.options import ReadOptions
from taxbench.ingest.text.ids import bare_ids, find_ids
from taxbench.ingest.text.source import Source, TableLike
from taxbench.registry.lookup import one_of
from taxbench.taxonomy.ranks import in_order, match_ranks

Layout = Literal["qiime2", "phyloseq", "passed-on"]
LAYOUTS = ("qiime2", "phyloseq", "passed-on")

log = logging.getLogger("taxbench")


def apply(
    rules: PathLike,
    file: TableLike,
    *,
    layout: Layout = "qiime2",
    second: TableLike | None = None,
    queries: TableLike | None = None,
    classifier: str | None = None,
    **options: Any,
) -> pd.DataFrame:
    """The taxonomy that is left of a classifier's output after saved rules, with a row per query.

    `qiime2` has the lineage in one column, and `phyloseq` a column per rank. The FASTA `queries` adds those
    that the output leaves out. Rules of a two-step run also need the output of the `second` step, for the
    queries that the layout `passed-on` lists. Output that shows itself to be another classifier's is refused,
    unless `classifier` says that it is from the one that the rules were made for.
    """
    one_of(layout, LAYOUTS, "layout")
    saved = read_rules(rules)
    if bool(saved.two_step) != (second is not None or layout == "passed-on"):
        cause = "are for two steps" if saved.two_step else "are for one step"
        advice = "Two steps take --second, with the output for the queries that `--layout passed-on` lists."
        raise InputError(rules, None, f"these rules {cause}.", advice)
    if classifier and classifier.casefold() not in saved.classifiers(default=classifier):
        cause = f'the rules were made for "{saved.about["classifier"]}", and not for "{classifier}".'
        raise InputError(
            rules, None, cause, "Make rules for that one with `taxbench recommend --classifier`."
        )
    predictions = _read(file, reading := from_keywords(ReadOptions, options), saved.read)
    if classifier is None:
        refuse_other_classifier(predictions, saved.origin(step=0))
    ids = _all_ids(predictions.ids, queries)
    if layout == "passed-on":
        [first] = _aligned([predictions], saved.two_step["rank"])
        return pd.DataFrame({"query_id": ids[~ids.isin(first.ids[settled(first, saved.two_step)])]})
    if second is not None:
        rest = _read(
            second, ReadOptions(reference_taxonomy=reading.reference_taxonomy), saved.two_step["second_read"]
        )
        if classifier is None:
            refuse_other_classifier(rest, saved.origin(step=1))
        first, rest = _aligned([predictions, rest], saved.two_step["rank"])
        predictions, ids = combine(first, rest, saved.two_step), ids.append(rest.ids).unique()
    names, confidence = _sift(_under_ranks(saved, predictions), predictions)
    table = qiime2_table(names, confidence) if layout == "qiime2" else phyloseq_table(names)
    if not ids.equals(predictions.ids):
        table = table.set_axis(predictions.ids).reindex(ids).reset_index(drop=True)
    table.insert(0, "Feature ID", ids)
    return table.fillna({"Taxon": "Unassigned"})


def _aligned(parts: Sequence[Predictions], rank: str) -> list[Predictions]:
    ranks = in_order(list(dict.fromkeys([*(each for part in parts for each in part.names), rank])))
    return [with_ranks(part, ranks) for part in parts]


def _read(file: TableLike, options: ReadOptions, votes: dict[str, Any]) -> Predictions:
    """Search hits vote as they did on the benchmark, since the rules were made for those calls."""
    for name, given in options.voting().items():
        if given != votes.get(name, given):
            option = f"--{name.replace('_', '-')}"
            raise TaxbenchError(f"These rules were made for {option} {votes[name]}.\nLeave {option} out.")
    try:
        predictions = read_predictions(file, options=options.model_copy(update=votes))
    except NotSearchHits:
        predictions = read_predictions(file, options=options)  # The hits have been converted already.
    for note in predictions.notes:
        log.info(note)
    # A feature table has its IDs without descriptions and sizes.
    bare = bare_ids(predictions.ids)
    return carry_novel(replace(predictions, ids=bare) if bare.is_unique else predictions)


def _under_ranks(saved: RuleSet, predictions: Predictions) -> RuleSet:
    """The rules under the file's names for the ranks."""
    ranks = list(predictions.names)
    matched = match_ranks(list(saved.keep), ranks)
    if not matched:
        cause = (
            f"its ranks are {', '.join(ranks) or 'unknown'}, but the rules are for {', '.join(saved.keep)}."
        )
        raise InputError(predictions.file, None, cause, "Give the file's ranks, highest first, with --ranks.")
    if unused := [rank for rank in saved.keep if rank not in matched]:
        log.info("Rules not used, for ranks that the file lacks: %s.", ", ".join(unused))
    fitted = replace(
        saved,
        keep={new: saved.keep[old] for old, new in matched.items()},
        calibration={new: saved.calibration[old] for old, new in matched.items() if old in saved.calibration},
    )
    fitted.require(list(predictions.scores), predictions.file)
    return fitted


def _sift(rules: RuleSet, predictions: Predictions) -> tuple[pd.DataFrame, np.ndarray | None]:
    """The names that stay, down to the lowest rule, and the confidence of each query's last one."""
    ranks, named = list(predictions.names), predictions.names.notna().to_numpy().T
    kept, scores = rules.sift(ranks, named, {name: values.T for name, values in predictions.scores.items()})
    ruled = max(map(ranks.index, rules.keep)) + 1
    made_for = f' for "{name}"' if (name := rules.about.get("classifier")) else ""
    log.info("Read %s queries as %s. The rules%s keep:", f"{named.shape[1]:,}", predictions.format, made_for)
    for rank, before, after in zip(ranks[:ruled], named.sum(axis=1), kept.sum(axis=1), strict=False):
        log.info("  %s of %s %s names", f"{after:,}", f"{before:,}", rank)
    if ranks[ruled:]:
        log.info("  nothing below %s, where they end", ranks[ruled - 1])
    return predictions.names.where(kept.T).iloc[:, :ruled], _last_confidence(kept, scores)


def _last_confidence(kept: np.ndarray, scores: Scores) -> np.ndarray | None:
    if (values := scores.get("probability", scores.get("confidence"))) is None:
        return None
    last = len(kept) - 1 - kept[::-1].argmax(axis=0)
    return np.where(kept.any(axis=0), values[last, np.arange(len(last))].round(6), np.nan)


def _all_ids(ids: pd.Index, fasta: TableLike | None) -> pd.Index:
    """The output's IDs, and then those that only the FASTA has."""
    if fasta is None:
        return ids
    from taxbench.ingest.references.fasta import stream_fasta

    source = Source(fasta)
    headers = pd.Index(pd.concat(batch["header"] for batch, _ in stream_fasta(source)).unique())
    if (strangers := (found := find_ids(ids, headers)) < 0).any():
        raise source.error(
            None, f'it lacks the query "{ids[strangers][0]}".', "Give the FASTA that was classified."
        )
    return ids.append(bare_ids(headers.delete(found))).unique()
