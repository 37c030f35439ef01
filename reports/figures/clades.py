"""Accuracy by clade."""

from collections import defaultdict
from collections.abc import Iterator

from taxbench.registry.quoting import literal
from taxbench.reports.figures.panels import Figure
from taxbench.reports.site.contents import Row, SiteBenchmark, SiteReadSet
from taxbench.reports.site.table import Cell, HtmlTable, number
from taxbench.reports.wording import percent

ENOUGH_CLADES, MOST_CLADES = 15, 60


def figures(read_set: SiteReadSet) -> Iterator[Figure]:
    if read_set.benchmark.about.private_truth:
        return
    yield Figure(
        "Accuracy by clade",
        f"Accuracy in percent, as recommended, by the queries' true {clade_rank(read_set.benchmark)}."
        " Look for"
        " the groups that you work on: how much of a group the reference covers often matters more than the"
        " classifier.",
        {rank: [_table(read_set, rank)] for rank in _scored_ranks(read_set)},
        "Scored at",
        read_set.ranks[-1],
    )


def clade_rank(benchmark: SiteBenchmark) -> str:
    """The highest rank that splits the queries into enough groups."""
    taxa = {row.rank: row.shared_taxa + row.query_only_taxa for row in benchmark.find("overlap")}
    ranks = [rank for rank in benchmark.ranks if taxa.get(rank)] or benchmark.ranks
    ranks = ranks[:-1] or ranks
    return next((rank for rank in ranks if taxa.get(rank, 0) >= ENOUGH_CLADES), ranks[-1])


def clades(read_set: SiteReadSet, **where: str) -> list[Row]:
    """Rows of `taxon_metrics`. That view is computed when asked, so only what is shown is asked for."""
    ranks = ", ".join(map(literal, _scored_ranks(read_set)))
    source = (
        "SELECT rank, classifier, taxon, parent, queries, observed, correct, accuracy FROM taxon_metrics"
        f" WHERE {{read_set}} AND setting = 'AR' AND rank IN ({ranks})"
        f" AND taxon_rank = {literal(clade_rank(read_set.benchmark))}"
    )
    return read_set.find(source, **where)


def _scored_ranks(read_set: SiteReadSet) -> list[str]:
    return read_set.ranks[-2:]


def _table(read_set: SiteReadSet, rank: str) -> HtmlTable:
    found: dict[tuple, dict[str, Row]] = defaultdict(dict)
    for row in clades(read_set, rank=rank):
        found[row.queries, row.observed, row.taxon, row.parent or ""][row.classifier] = row
    names = [row.classifier for row in read_set.standings(rank)]
    rows = []
    for clade in sorted(found, key=lambda clade: (-clade[0], clade))[:MOST_CLADES]:
        queries, observed, taxon, parent = clade
        shares = (getattr(found[clade].get(name), "accuracy", None) for name in names)
        rows.append(
            [
                Cell(taxon, below=parent),
                number(queries, denominator=queries),
                number(observed / queries, lambda share: percent(share, 0)),
                *(
                    number(share, lambda share: percent(share, 0).rstrip("%"), shade=share)
                    for share in shares
                ),
            ]
        )
    columns = [clade_rank(read_set.benchmark).capitalize(), "Queries", f"Known at {rank}"]
    note = f"The {MOST_CLADES} largest of {len(found):,}." if len(found) > MOST_CLADES else ""
    return HtmlTable([*columns, *(Cell(classifier=name) for name in names)], rows, note=note, grid=True)
