"""Naming reads with what was learned from the library."""

import logging
from typing import NamedTuple

import numpy as np
import pandas as pd

from taxbench.analysis.assignment.evidence import ReadEvidence, opinions, run_quietly
from taxbench.analysis.assignment.flanks import Placed
from taxbench.analysis.assignment.keeping import keep
from taxbench.analysis.assignment.learned import Learned
from taxbench.analysis.assignment.mix import mix_of, novel_among_close, with_species
from taxbench.analysis.assignment.primers_on import primer_warnings
from taxbench.analysis.assignment.probability import beyond_practice, calibrated_ranks, probabilities, propose
from taxbench.analysis.assignment.result import Assignment, Stop
from taxbench.analysis.assignment.sources import TOLD, discount, foreignness, neatness
from taxbench.analysis.assignment.tools import Tools
from taxbench.classifiers.builtin import Ties
from taxbench.classifiers.builtin.novelty.decision import reweigh
from taxbench.common.wording import counted
from taxbench.ingest.references.library import Library
from taxbench.sequences.neighbours import Nearest
from taxbench.taxonomy.taxa import NONE, Taxonomy, build_taxonomy, lowest_taxon

log = logging.getLogger("taxbench")

DECIMALS = 4
STRICT = 0.03  # A lower target gets a warning: see docs/validation/assign.md.


class Verdicts(NamedTuple):
    """Arrays with a row per distinct sequence, and a column per rank."""

    taxa: np.ndarray
    right: np.ndarray
    novel: np.ndarray  # the probability that the library lacks its taxon
    proposed: np.ndarray  # each classifier's taxa
    known_share: np.ndarray  # by rank only
    risk: float  # that a species name stands for a complex


def name_reads(
    sequences: pd.Series,
    placed: Placed,
    learned: Learned,
    tools: Tools,
    max_error: float,
    abundance: np.ndarray | None,
    threads: int,
) -> Assignment:
    """`sequences` is indexed by ID. `placed` has a row for each distinct one, in their order."""
    library, (same, distinct) = learned.prepared.library, pd.factorize(sequences)
    taxonomy, lineages = build_taxonomy(library.names)
    nearest = placed.nearest
    if placed.trimming:
        log.info(placed.trimming)
    log.info(f"Classifying {counted(len(distinct), 'distinct sequence')}.")
    descent, ties = learned.model.descend(placed.reads, with_ties=True)
    queries = pd.DataFrame({"id": pd.RangeIndex(len(distinct)).astype("str"), "sequence": placed.reads})
    calls = [run_quietly(name, each, library, queries, threads) for name, each in tools.others.items()]
    evidence = ReadEvidence(descent, opinions(calls, pd.Index(queries["id"]), taxonomy))
    judged = judge(
        evidence, nearest.identity[:, 0], learned, lineages, np.isin(list(tools.prepared), list(tools.chosen))
    )

    def names(taxa: np.ndarray) -> pd.DataFrame:
        return taxonomy.names(taxa[same]).set_axis(sequences.index)

    candidates, alternatives = names(judged.taxa), _alternatives(ties, descent.taxa[:, -1], taxonomy)
    right = _shared_among_ties(judged.right, alternatives)[same]
    kept = keep(right, max_error, abundance)
    facts = _nearest_references(nearest, library, taxonomy, lineages).mask(
        pd.Series(descent.off_target), axis=0
    )
    facts["alternatives"] = alternatives
    reads = facts.iloc[same].set_axis(sequences.index).assign(sequence=sequences)
    proposers = dict(zip(tools.prepared, judged.proposed, strict=True))
    return Assignment(
        max_error,
        reads.join(_stops(reads, kept, judged.novel[same], descent.off_target[same], library.ranks)),
        candidates,
        pd.DataFrame(right, sequences.index, library.ranks).where(candidates.notna()),
        pd.DataFrame(kept, sequences.index, library.ranks),
        learned.prepared,
        list(tools.chosen),
        by_classifier={name: names(proposers[name]) for name in tools.chosen if len(tools.chosen) > 1},
        known_share=dict(zip(library.ranks, judged.known_share.tolist(), strict=True)),
        practice_reads=len(learned.practice.known),
        software=tools.software,
        warnings=_warnings(learned, judged, tools, max_error)
        + primer_warnings(distinct.tolist(), library.alphabet),
        abundance=abundance,
        trimming=placed.trimming,
    )


def judge(
    evidence: ReadEvidence, identity: np.ndarray, learned: Learned, lineages: np.ndarray, chosen: np.ndarray
) -> Verdicts:
    """Give each read the lineage, of the `chosen` classifiers', with the most ranks expected to be right."""
    library, practice = learned.prepared.library, learned.practice
    practised, depth = learned.model.arrays["practised"], len(library.ranks)
    has_species = "species" in library.ranks and library.names["species"].notna().any()
    if "species" not in library.ranks:
        evidence, practice, practised = with_species(evidence, identity, practice, practised)
    mix = mix_of(evidence.descent, identity, practised)
    shift = mix / practised
    proposals = propose(evidence, shift)
    proposed = proposals.taxa[..., :depth]
    taxa, right = proposed.copy(), probabilities(proposals, practice, shift, practised)[..., :depth]
    taxa[:, beyond_practice(identity, practice), 1:] = NONE
    risk = 0.0
    if has_species:
        rank = library.ranks.index("species")
        species, sequences = lineages[:, rank], library.records["sequence"]
        risk = foreignness(species, novel_among_close(mix, rank)) * neatness(species, sequences)
        right[..., rank] = discount(right[..., rank], taxa[..., rank], species, risk)
    right = np.minimum.accumulate(right * (taxa != NONE), axis=-1).round(DECIMALS)
    best = np.where(chosen[:, None], right.sum(axis=-1), -1).argmax(axis=0), np.arange(taxa.shape[1])
    novel = 1 - np.cumprod(1 - reweigh(evidence.descent, shift).new[:, :depth], axis=1)
    return Verdicts(taxa[best], right[best], novel, proposed, 1 - mix.cumsum()[:depth], risk)


def _nearest_references(
    nearest: Nearest, library: Library, taxonomy: Taxonomy, lineages: np.ndarray
) -> pd.DataFrame:
    rows = nearest.rows[:, 0]
    taxa = np.where(rows >= 0, lowest_taxon(lineages)[rows], NONE)
    return pd.DataFrame(
        {
            "nearest": library.records["id"].array.take(rows, allow_fill=True),
            "nearest_name": taxonomy.taxa["name"].array.take(taxa, allow_fill=True),
            "identity": np.where(rows >= 0, nearest.identity[:, 0], np.nan),
        }
    )


def _alternatives(ties: Ties, likeliest: np.ndarray, taxonomy: Taxonomy) -> list[tuple[str, ...]]:
    names = taxonomy.taxa["name"].tolist()
    listed: list[tuple[str, ...]] = [()] * len(likeliest)
    for row, others in ties.items():
        tied = dict.fromkeys(names[taxon] for taxon in [likeliest[row], *others] if taxon != NONE)
        listed[row] = tuple(tied) if len(tied) > 1 else ()
    return listed


def _shared_among_ties(right: np.ndarray, alternatives: list[tuple[str, ...]]) -> np.ndarray:
    """Having more records does not make a taxon the likelier of several that fit equally well."""
    share = np.round([1 / max(len(each), 1) for each in alternatives], DECIMALS)
    return np.column_stack([right[:, :-1], np.minimum(right[:, -1], share)])


def _stops(
    reads: pd.DataFrame, kept: np.ndarray, novel: np.ndarray, off_target: np.ndarray, ranks: list[str]
) -> pd.DataFrame:
    depth = kept.sum(axis=1).clip(max=len(ranks) - 1)
    lacking = novel[np.arange(len(depth)), depth].round(DECIMALS)
    # A read that is identical to several species is one of them, as far as the marker can tell.
    several = (reads["alternatives"].map(len) > 0) & ((novel[:, -1] < 0.5) | (reads["identity"] == 100))
    reasons = [Stop.OFF_TARGET, Stop.SEVERAL, Stop.NOVEL]
    # One that is new at the rank above the last is novel, even if doubt stops it sooner.
    is_novel = np.maximum(lacking, novel[:, -2:][:, 0]) >= 0.5
    stop = np.select([off_target, several, is_novel], reasons, Stop.UNCERTAIN)
    table = {"stop": stop, "stop_rank": np.array(ranks)[depth], "novel_probability": lacking}
    return pd.DataFrame(table, reads.index)[~kept[:, -1]]


def _warnings(learned: Learned, judged: Verdicts, tools: Tools, max_error: float) -> list[str]:
    ranks, warnings = learned.prepared.library.ranks, []
    if max_error < STRICT:
        warnings.append(
            "So low an error holds only if the library's labels are right, which practice cannot fully "
            "check. On real data, targets of 1% and 2% were broken in about one case of four."
        )
    if judged.risk >= TOLD:
        warnings.append(
            "Far more of these reads are of species that the library lacks than its own records would "
            "suggest, so the two come from different sources. Species with many records, which may stand "
            "for a whole complex, were trusted less."
        )
    if not calibrated_ranks(learned.practice)[-1]:
        warnings.append(
            f"Too few of the library's taxa at {ranks[-1]} have a second record or a sibling to practise on, "
            "so the probabilities at that rank could not be checked."
        )
    return warnings + [tool.caveat for tool in tools.prepared.values() if tool.caveat]
