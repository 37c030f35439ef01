"""Splitting a library by a design, and storing the benchmarks that result."""

import json
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd

from taxbench.benchmarks.add import drop_benchmark
from taxbench.benchmarks.audit.search import imprecise_names
from taxbench.benchmarks.filters import Filters, Sifting, apply_filters, as_list
from taxbench.benchmarks.private_truth import check_design, is_private, keep_truth_private
from taxbench.benchmarks.splits import designs
from taxbench.benchmarks.splits.designs import Split
from taxbench.benchmarks.splits.metadata import column_values
from taxbench.benchmarks.splits.novel_taxa import novel_taxa
from taxbench.benchmarks.splits.siblings import ReferencePool, siblings
from taxbench.benchmarks.splits.storing import SplitBenchmark, store_split
from taxbench.common.errors import TaxbenchError
from taxbench.common.labels import check_label
from taxbench.common.paths import PathLike
from taxbench.common.printable import Printable
from taxbench.ingest.references import read_library
from taxbench.ingest.references.checklist import read_checklist
from taxbench.ingest.references.library import Library
from taxbench.ingest.text.source import TableLike
from taxbench.registry.lookup import one_of
from taxbench.registry.records import Benchmark
from taxbench.registry.transaction import transaction
from taxbench.sequences.primers import parse_primers
from taxbench.taxonomy.taxa import build_taxonomy

log = logging.getLogger("taxbench")

Design = Literal["kfold", "holdout", "leaked", "novel-taxa", "identity", "column"]
MAX_FOLDS = 1000
# The settings that each design takes, with their defaults.
SETTINGS: dict[str, dict[str, Any]] = {
    "kfold": {"folds": 10},
    "holdout": {"share": 0.2},
    "leaked": {},
    "novel-taxa": {"folds": 1, "share": 0.2},
    "identity": {"identities": "99,97,95,90", "share": 0.3},
    "column": {"column": None, "hold_out": None, "folds": 10},
}


class SplitResult(Printable, list[SplitBenchmark]):
    """The benchmark, and then its siblings."""

    def __str__(self) -> str:
        return "\n".join(map(str, self))


def split_benchmark(
    name: str,
    *,
    marker: str,
    library: TableLike,
    taxonomy: TableLike | None = None,
    design: Design = "kfold",
    folds: int | None = None,
    seed: int = 1,
    share: float | None = None,
    identities: str | Sequence[float] | None = None,
    column: str | None = None,
    hold_out: str | Sequence[str] | None = None,
    metadata: TableLike | None = None,
    keep_imprecise: bool = False,
    min_length: int | None = None,
    max_length: int | None = None,
    max_ambiguous: int | None = None,
    dereplicate: bool = False,
    drop: str | Sequence[str] | None = None,
    min_per_taxon: str | int | None = None,
    checklist: TableLike | None = None,
    primers: str | Sequence[str] | None = None,
    mismatches: int = 2,
    open_ends: bool = False,
    ranks: str | Sequence[str] | None = None,
    format: str | None = None,
    taxdump: PathLike | None = None,
    bold_marker: str | None = None,
    description: str | None = None,
    citation: str | None = None,
    simulated: bool = False,
    private_truth: bool = False,
    replace: bool = False,
    db: PathLike | None = None,
) -> SplitResult:
    """Split a labelled library into references and queries. The same call again changes nothing.

    A `checklist` of local species adds the sibling NAME-local, and `primers` add NAME-restricted.
    Names such as sp., cf. and hybrids stay in the reference, and are queries only with `keep_imprecise`.
    """
    check_label(name, "benchmark")
    filters = Filters(min_length, max_length, max_ambiguous, dereplicate, drop, min_per_taxon)
    settings = _settings(
        design, folds=folds, share=share, identities=identities, column=column, hold_out=hold_out
    )
    if seed < 0:
        raise TaxbenchError("The seed must be 0 or more.")
    pair = parse_primers(primers, mismatches, open_ends) if primers else None
    local = read_checklist(checklist) if checklist is not None else None
    records = read_library(
        library, taxonomy, ranks=ranks, marker=marker, format=format, taxdump=taxdump, bold_marker=bold_marker
    )
    for note in records.notes:
        log.info(note)
    apply_filters(sifting := Sifting(records), filters)
    records = sifting.library
    source = ReferencePool(records)
    split = _split(
        source,
        eligible_queries(records, keep_imprecise),
        design,
        settings,
        metadata,
        np.random.default_rng(seed),
    )
    if private_truth:  # Refused before the long search for nearest references.
        check_design(name, design == "leaked", len(split.hidden))
    parameters = {
        "library": Path(records.file).name,
        "seed": seed,
        **settings,
        "keep_imprecise": keep_imprecise,
        "filters": filters.given,
        "left_out": sifting.left_out["reason"].value_counts(sort=False).to_dict(),
    }
    family = list(siblings(source, split, local, pair))
    for sibling in family:
        sibling.measure()
    result = SplitResult()
    with transaction(db, create=True) as tx:
        private_truth |= is_private(tx, name)
        for earlier in tx.find(Benchmark, series=name) if replace else ():
            drop_benchmark(tx, earlier.name)
        for sibling in family:
            record = Benchmark(
                name=name + sibling.suffix,
                design=design,
                parameters=json.dumps(parameters | sibling.parameters),
                series=name if len(family) > 1 else None,
                marker=marker,
                description=description,
                citation=citation,
                simulated=simulated,
            )
            if replace:
                drop_benchmark(tx, record.name)
            result.append(store_split(tx, record, sibling, local))
        if private_truth:
            keep_truth_private(tx, name)
    return result


def _settings(design: str, **given: Any) -> dict[str, Any]:
    settings = dict(SETTINGS[one_of(design, get_args(Design), "design")])
    for key, value in given.items():
        if value is not None and key in settings:
            settings[key] = value
        elif value is not None and key == "folds":
            log.info(f"The design {design} sets its own folds, so --folds changes nothing.")
        elif value is not None:
            takers = " or ".join(each for each in SETTINGS if key in SETTINGS[each])
            raise TaxbenchError(
                f"--{key.replace('_', '-')} is no setting of {design}.\nIt goes with --design {takers}."
            )
    if not 0 < settings.get("share", 0.5) < 1:
        raise TaxbenchError("--share must lie between 0 and 1, such as 0.2.")
    if not 1 <= settings.get("folds", 1) <= MAX_FOLDS:
        raise TaxbenchError(f"--folds must be from 1 to {MAX_FOLDS:,}.")
    if design == "column" and not settings["column"]:
        raise TaxbenchError("The design column needs a column.\nName it with --column, such as country.")
    if design == "identity":
        settings["identities"] = _percentages(settings["identities"])
    return settings


def _percentages(identities: str | Sequence[float]) -> list[float]:
    numbers = pd.to_numeric(pd.Series(as_list(identities)), errors="coerce")
    if numbers.empty or not numbers.between(60, 99.4).all():
        raise TaxbenchError(
            "--identities must be percentages from 60 to 99.4, such as 99,97,95,90.\n"
            "For 100, use --design leaked."
        )
    return sorted(set(numbers.astype(float).tolist()))


def eligible_queries(library: Library, keep_imprecise: bool) -> np.ndarray:
    """Mark the records that may be queries. A species that is not named is as imprecise as `Genus sp.`."""
    imprecise = np.zeros(len(library), bool)
    if not keep_imprecise and "species" in library.ranks and library.names["species"].notna().any():
        imprecise = library.names["species"].isna().to_numpy() | imprecise_names(library.names)
    if imprecise.all():
        log.info("No record has a precise species name, so the imprecise ones are queries.")
        return library.names["species"].notna().to_numpy()
    if imprecise.any():
        log.info(f"{imprecise.sum():,} records with no precise species name are references only.")
    return ~imprecise


def _split(
    source: ReferencePool,
    eligible: np.ndarray,
    design: Design,
    settings: dict[str, Any],
    metadata: TableLike | None,
    rng: np.random.Generator,
) -> Split:
    library = source.library
    match design:
        case "kfold":
            return designs.kfold(eligible, settings["folds"], rng)
        case "holdout":
            return designs.holdout(eligible, settings["share"], rng)
        case "leaked":
            return designs.leaked(eligible)
        case "novel-taxa":
            return novel_taxa(eligible, *build_taxonomy(library.names), rng=rng, **settings)
        case "identity":
            return designs.by_identity(eligible, source.sequences, source.neighbours, rng=rng, **settings)
        case "column":
            values, hold_out = column_values(library, settings["column"], metadata), settings["hold_out"]
            # One value may hold a comma, as in "Korea, South".
            whole = isinstance(hold_out, str) and (values == hold_out).any()
            return designs.by_column(
                eligible, values, [hold_out] if whole else as_list(hold_out), settings["folds"], rng
            )
