"""The methods that turn each query's search hits into a call at each rank."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np
import pandas as pd

from taxbench.common.errors import TaxbenchError
from taxbench.ingest.predictions.identities import POLLEN_FLOORS, POLLEN_SPANS, for_ranks, identity_floors
from taxbench.ingest.predictions.lineages import places
from taxbench.ingest.settings import MAX_HITS, METHODS, NEAR_BEST, ReadSettings
from taxbench.taxonomy.taxa import NONE, Taxonomy

# What decides between the taxa that a query's hits name, in order.
VOTES = {
    "top-hit": ("score",),
    "top-hit-plus": ("score", "votes"),
    "top-n": ("votes", "score"),
    "top-n-plus": ("votes", "score"),
}
MIN_COVERAGE = 80  # percent of the query, as in the novel-taxa study
MIN_LENGTH, MAX_EVALUE = 100, 1e-10


@dataclass
class Hits:
    """A row per hit, with each query's hits together. `taxon` is the subject's lowest."""

    query: np.ndarray
    taxon: np.ndarray
    identity: np.ndarray
    length: np.ndarray | None = None
    evalue: np.ndarray | None = None
    bits: np.ndarray | None = None
    coverage: np.ndarray | None = None

    @property
    def score(self) -> np.ndarray:
        return self.identity if self.bits is None else self.bits

    def take(self, rows: np.ndarray) -> "Hits":
        columns = (getattr(self, each.name) for each in fields(self))
        return Hits(*(None if column is None else column[rows] for column in columns))  # type: ignore[arg-type]

    def first(self, count: int) -> "Hits":
        return self.take(places(self.query) < count)

    def best_first(self) -> "Hits":
        """By bit score, then identity, then length; ties keep their order."""
        key = np.zeros(len(self.query), np.int64)
        for values in (self.bits, self.identity, self.length):
            if values is not None:
                codes, distinct = pd.factorize(-values, sort=True)
                key = key * len(distinct) + codes
        return self.take(np.argsort(self.query << 32 | pd.factorize(key, sort=True)[0], kind="stable"))


def group_max(group: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each row, the highest value in its group."""
    highest = np.full(group.max(initial=0) + 1, -np.inf)
    np.maximum.at(highest, group, values.astype(float, copy=False))
    return highest[group]


def best_rows(group: np.ndarray, *merits: np.ndarray) -> np.ndarray:
    """Each group's row with the highest merits, taken in order; the first one if they all tie."""
    rows = np.arange(len(group))
    for merit in (*merits, -rows):
        rows = rows[merit[rows] == group_max(group[rows], merit[rows])]
    return rows


def decide(
    hits: Hits, queries: int, taxonomy: Taxonomy, options: ReadSettings, notes: list[str]
) -> tuple[np.ndarray, np.ndarray, np.ndarray, bool]:
    """The taxon, identity and consensus for each query and rank, and whether the method withholds calls."""
    method, max_hits, near_best = _settings(options)
    if hits.bits is not None and not hits.bits.any():
        hits.bits = None  # vsearch writes 0 for all.
    if method == "threshold" and hits.coverage is not None:
        hits = hits.take(hits.coverage.round(9) >= MIN_COVERAGE)
    elif method == "threshold":
        notes.append(
            f"The hits have no qcovhsp, so those that span under {MIN_COVERAGE}% of a query count too."
        )
    if method == "lca":
        hits = hits.take(hits.score >= (group_max(hits.query, hits.score) * (1 - near_best / 100)).round(9))
    hits = hits if method in ("first-hit", "threshold") else hits.best_first()
    hits = hits if method == "lca" else hits.first(max_hits)
    passing = _filters(hits, taxonomy, options, notes) if method == "top-n-plus" else None
    shape = (queries, len(taxonomy.ranks))
    taxon, identity, consensus = np.full(shape, NONE), np.full(shape, np.nan), np.full(shape, np.nan)
    for depth in range(shape[1]):
        kept = hits.take(passing[depth]) if passing else hits
        query, *calls = _winners(kept, taxonomy, depth, VOTES.get(method, ()))
        taxon[query, depth], identity[query, depth], consensus[query, depth] = calls
    if method == "threshold":
        taxon[identity < identity_floors(options.identities, taxonomy, notes)] = NONE
    if method == "lca":
        taxon[consensus < 100] = NONE
    return taxon, identity, consensus.round(2), method in ("threshold", "lca", "top-n-plus")


def _settings(options: ReadSettings) -> tuple[str, int, float]:
    method = options.method or METHODS[0]
    max_hits, near_best = options.max_hits, options.near_best
    if method not in METHODS:
        raise TaxbenchError(f'There is no method "{method}". The methods are: {", ".join(METHODS)}.')
    if max_hits is not None and method == "lca":
        raise TaxbenchError("--max-hits is not for --method lca.")
    if near_best is not None and method != "lca":
        raise TaxbenchError("--near-best is only for --method lca.")
    if options.identities and method not in ("threshold", "top-n-plus"):
        raise TaxbenchError("--identities is only for --method threshold and top-n-plus.")
    return method, max_hits or MAX_HITS, NEAR_BEST if near_best is None else near_best


def _filters(hits: Hits, taxonomy: Taxonomy, options: ReadSettings, notes: list[str]) -> list[np.ndarray]:
    """For each rank, the hits that TopNPlus lets vote."""
    sound = np.ones(len(hits.query), bool)
    if hits.length is not None:
        sound &= hits.length > MIN_LENGTH
    if hits.evalue is not None:
        sound &= hits.evalue < MAX_EVALUE
    if hits.length is None or hits.evalue is None:
        notes.append("The hits lack the length or the E-value, so top-n-plus did not filter on it.")
    given = options.identities
    floors = identity_floors(given, taxonomy, notes) if given else for_ranks(POLLEN_FLOORS, taxonomy.ranks)
    behind = (group_max(hits.query, hits.identity) - hits.identity).round(9)
    limits = zip(floors, for_ranks(POLLEN_SPANS, taxonomy.ranks), strict=True)
    return [sound & (hits.identity >= floor) & (behind <= span) for floor, span in limits]


def _winners(hits: Hits, taxonomy: Taxonomy, depth: int, criteria: Sequence[str]) -> tuple[np.ndarray, ...]:
    """Each query with its winning taxon, identity and consensus. With no criteria, its first hit wins."""
    taxon = taxonomy.lineages[hits.taxon, depth].astype(np.int64)
    if criteria:
        taxon[np.append(taxonomy.taxa["placeholder"], False)[taxon]] = NONE
    group = pd.factorize(hits.query << 32 | taxon + 1)[0]
    first = np.flatnonzero(np.diff(np.maximum.accumulate(group), prepend=-1))
    query, votes = hits.query[first], np.bincount(group)
    merits = [votes if each == "votes" else hits.score[first] for each in criteria]
    if criteria:
        # Ties go to the first name in byte order, and never to the hits that have no name.
        order = np.append(pd.factorize(taxonomy.taxa["name"], sort=True)[0], len(taxonomy.taxa))
        merits.append(-order[taxon[first]])
    won = best_rows(query, *merits)
    share = 100 * votes[won] / np.bincount(hits.query)[query[won]]
    return query[won], taxon[first[won]], hits.identity[first[won]], share
