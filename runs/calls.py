"""Predictions matched to a benchmark: IDs become queries, and names become taxa."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from taxbench.benchmarks.stored import Target
from taxbench.common.errors import InputError
from taxbench.ingest.predictions.normalise import Predictions, hold_novel
from taxbench.ingest.text.ids import find_ids
from taxbench.registry.checksums import calls_checksum
from taxbench.runs.synonyms import Synonyms, rename
from taxbench.taxonomy.names import column_keys
from taxbench.taxonomy.taxa import NONE, Taxonomy


@dataclass
class Calls:
    """The rows of `store.calls` for one run, and what was seen on the way."""

    table: pa.Table
    checksum: str
    query_nos: np.ndarray  # of the queries that the file mentions
    unknown_names: list[str] = field(default_factory=list)  # that the reference lacks, commonest first
    unknown_calls: int = 0
    stops_early: bool = False
    renamed: int = 0  # by a synonym table

    @property
    def score(self) -> str | None:
        """What orders the calls."""
        given = (name for name in ("confidence", "identity", "consensus") if name in self.table.column_names)
        return next((name for name in given if self.table[name].null_count < len(self.table)), None)


def resolve_calls(
    predictions: Predictions,
    target: Target,
    outside_taxonomy: bool = False,
    synonyms: Synonyms | None = None,
    taxa: np.ndarray | None = None,
) -> Calls:
    """Turn predictions into calls. `taxa` has the id that each name stands for, if that is known already."""
    predictions, renamed = rename(predictions, synonyms) if synonyms else (predictions, None)
    if not predictions.ranks_given:
        _refuse_shifted_ranks(predictions, target.taxonomy)
    rows, queries = _match_queries(predictions, target)
    names = predictions.names.iloc[rows]
    novel = np.logical_or.accumulate(predictions.novel[rows], axis=1)
    named = names.notna().to_numpy() & ~novel
    taxa = np.where(named, target.taxonomy.find(names) if taxa is None else taxa[rows], NONE)
    scores = {score: values[rows] for score, values in predictions.scores.items()}

    unknown = named & ~target.observed[queries[["fold"]].to_numpy(), taxa]
    _fill_gaps(named, taxa, unknown, scores, target.taxonomy)
    if outside_taxonomy:
        novel |= unknown
    novel, scores = hold_novel(novel, scores)
    taxa[novel] = NONE
    query_nos = queries["query_no"].to_numpy()
    table = _as_rows(query_nos, names, named | novel, novel, taxa, scores)
    return Calls(
        table,
        calls_checksum(table),
        query_nos,
        unknown_names=_names_of(names, unknown),
        unknown_calls=int(unknown.sum()),
        stops_early=not (named | novel).all(),
        renamed=0 if renamed is None else int((renamed[rows] & named).sum()),
    )


def _match_queries(predictions: Predictions, target: Target) -> tuple[np.ndarray, pd.DataFrame]:
    """The queries that the file mentions, in order, and the file's row for each."""
    exact = pc.index_in(
        pa.array(predictions.ids), pa.array(target.queries.index)
    )  # the usual case, and quick
    found = find_ids(predictions.ids, target.queries.index) if exact.null_count else exact.to_numpy()
    if (missing := found < 0).any() and "alias" in target.queries:
        found[missing] = find_ids(predictions.ids[missing], pd.Index(target.queries["alias"]))
    pairs = pd.DataFrame({"row": np.arange(len(found)), "query": found})
    if (found < 0).any():
        pairs = pd.concat(
            [pairs[found >= 0], _match_sequences(predictions, target, np.flatnonzero(found < 0))]
        )
    pairs = pairs.sort_values(["query", "row"])
    if (again := pairs["query"].duplicated().to_numpy()).any():
        first, second = pairs["row"].iloc[again.argmax() - 1 : again.argmax() + 1]
        cause = f'query "{predictions.ids[second]}" also appears on line {predictions.lines[first]}.'
        raise InputError(predictions.file, predictions.lines[second], cause, "Each query may appear once.")
    return pairs["row"].to_numpy(), target.queries.iloc[pairs["query"]]


def _match_sequences(predictions: Predictions, target: Target, rows: np.ndarray) -> pd.DataFrame:
    """DADA2 gives the sequence as the ID. It stands for every query that has that sequence."""
    bases = predictions.ids[rows].str.upper().str.replace(r"[-.]", "", regex=True)
    bases = bases.str.replace("U", "T") if target.read_set.alphabet == "nt" else bases
    written = pd.DataFrame({"row": rows, "sequence": bases})
    reads = pd.DataFrame(
        {"query": np.arange(len(target.queries)), "sequence": target.queries["sequence"].array}
    )
    pairs = written.merge(reads.dropna().astype({"sequence": "str"}), on="sequence")
    if len(unmatched := np.setdiff1d(rows, pairs["row"])):
        others = f", nor are {len(unmatched) - 1:,} more" if len(unmatched) > 1 else ""
        cause = f'"{predictions.ids[unmatched[0]][:80]}" is not a query of {target.read_set}{others}.'
        advice = f'Its IDs look like "{target.queries.index[0]}". Check --benchmark and --reads.'
        raise InputError(predictions.file, predictions.lines[unmatched[0]], cause, advice)
    return pairs[["row", "query"]]


def _refuse_shifted_ranks(predictions: Predictions, taxonomy: Taxonomy) -> None:
    """Refuse a rank when most of its names belong to one other rank of the benchmark."""
    for depth, rank in enumerate(taxonomy.ranks):
        keys = column_keys(predictions.names[rank])
        strange = set(keys).difference(taxonomy.by_key[depth])
        for other, known in zip(taxonomy.ranks, taxonomy.by_key, strict=True):
            if len(misplaced := strange & known.keys()) * 2 > len(keys):
                code = next(code for code, key in enumerate(keys) if key in misplaced)
                row = (predictions.names[rank].cat.codes == code).argmax()
                name = predictions.names[rank].iloc[row]
                cause = (
                    f'the rank "{rank}" holds names that the benchmark has at "{other}", such as "{name}".'
                )
                advice = "Give the file's true ranks, highest first, with --ranks."
                raise InputError(predictions.file, predictions.lines[row], cause, advice)


def _fill_gaps(
    named: np.ndarray,
    taxa: np.ndarray,
    unknown: np.ndarray,
    scores: dict[str, np.ndarray],
    taxonomy: Taxonomy,
) -> None:
    """Name each gap from the reference lineage of the nearest name below it, with that name's scores."""
    source = np.where(unknown, NONE, taxa)
    for depth in reversed(range(named.shape[1] - 1)):
        gap = ~named[:, depth] & named[:, depth + 1]
        named[gap, depth] = True
        taxa[gap, depth] = source[gap, depth] = taxonomy.lineages[source[gap, depth + 1], depth]
        for values in scores.values():
            values[gap, depth] = values[gap, depth + 1]


def _as_rows(
    query_nos: np.ndarray,
    names: pd.DataFrame,
    made: np.ndarray,
    novel: np.ndarray,
    taxa: np.ndarray,
    scores: dict[str, np.ndarray],
) -> pa.Table:
    """A row per call, rank by rank, since that order compresses best."""
    depth, row = np.nonzero(made.T)
    spelled = made & ~novel & (taxa == NONE)
    columns = {
        "depth": depth.astype(np.int8),
        "query_no": query_nos[row].astype(np.int32),
        "novel": novel[row, depth],
        "taxon_id": pa.array(taxa[row, depth], mask=taxa[row, depth] == NONE),
        **{score: pa.array(values[row, depth], from_pandas=True) for score, values in scores.items()},
    }
    if spelled.any():
        kept = [names[rank].where(spelled[:, i])[made[:, i]].astype("str") for i, rank in enumerate(names)]
        columns["name"] = pa.array(pd.concat(kept))
    return pa.table(columns)


def _names_of(names: pd.DataFrame, chosen: np.ndarray) -> list[str]:
    picked = [names[rank][chosen[:, i]].astype("str") for i, rank in enumerate(names) if chosen[:, i].any()]
    return pd.concat(picked).value_counts().index.tolist() if picked else []
