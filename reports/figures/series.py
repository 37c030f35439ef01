"""Benchmarks of one series, side by side."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from taxbench.reports.figures.groups import LOCAL
from taxbench.reports.figures.panels import Figure, Panel, across, by_rank, drawn
from taxbench.reports.figures.query_sets import query_digest
from taxbench.reports.site.contents import SiteBenchmark, SiteReadSet
from taxbench.reports.site.records import MetricRow
from taxbench.reports.wording import QUERIES, count

TITLE = "The series side by side"
NAMES = {"right_names": "the right name", "wrong_names": "a wrong name"}
# What `split` calls the references that it derives, with their meanings.
REFERENCES = {
    "local": "The local reference has only local species, and the world reference is the whole library.",
    "restricted": "A restricted reference has only the records that the primers cut, as amplicons.",
}


@dataclass(slots=True)
class NameShare(MetricRow):
    """Right or wrong names, as a share of the local, the foreign or all queries.

    Unlike accuracy, which rewards "novel", it means the same whatever the reference holds.
    """

    source = """
        WITH counted AS (
            SELECT benchmark, alphabet, reads, classifier, setting, rank, partition,
                CASE WHEN split_part(query_group, ', ', 1) IN ('local', 'foreign')
                    THEN split_part(query_group, ', ', 1) ELSE 'all' END AS origin,
                sum(numerator) FILTER (metric = 'recall') AS right_names,
                sum(denominator - numerator) FILTER (metric = 'precision') AS wrong_names,
                sum(denominator) FILTER (metric = 'recall') AS denominator
            FROM group_metrics
            WHERE {read_set} AND metric IN ('recall', 'precision')
            GROUP BY ALL
        )
        SELECT *, numerator / nullif(denominator, 0) AS value
        FROM counted UNPIVOT (numerator FOR metric IN (right_names, wrong_names))
    """
    origin: str


def figures(benchmark: SiteBenchmark) -> Iterator[Figure]:
    if not benchmark.siblings:
        return
    family = _labelled(
        [each for each in benchmark.site.benchmarks if each in (benchmark, *benchmark.siblings)]
    )
    alike: dict[tuple, dict[str, SiteReadSet]] = defaultdict(dict)
    for label, member in family.items():
        for read_set in member.scored_read_sets:
            alike[read_set.label, query_digest(read_set)][label] = read_set
    comparable = [
        each for each in alike.values() if len(each) > 1 and all(one.find(NameShare) for one in each.values())
    ]
    for number, read_sets in enumerate(comparable):
        first = next(iter(read_sets.values()))
        yield _same_queries(
            f"{TITLE}, {first.label} of {first.benchmark.name}" if number else TITLE, read_sets
        )
    if family.keys() - {label for each in comparable for label in each}:
        read_sets = {label: each.scored_read_sets[0] for label, each in family.items()}
        yield _other_queries("The whole series" if comparable else TITLE, read_sets)


def _labelled(family: list[SiteBenchmark]) -> dict[str, SiteBenchmark]:
    """The benchmarks by what their names add to the series'. One that adds nothing has the whole library."""
    series = family[0].about.series
    labels = [each.name.removeprefix(f"{series}-") for each in family]
    if {"local", "restricted"} & set(labels):
        labels = ["world" if label == series else label for label in labels]
    if len(set(labels)) < len(family):
        labels = [each.name for each in family]
    return {
        f"{label} (leaked)" if each.leaked else label: each
        for label, each in zip(labels, family, strict=True)
    }


def _same_queries(title: str, read_sets: Mapping[str, SiteReadSet]) -> Figure:
    first = next(iter(read_sets.values()))
    sizes = {row.origin: row.denominator for row in first.find(NameShare, rank=first.ranks[0])}
    groups = {"local": "Local species", "foreign": "Foreign species", "all": "All queries"}
    if len(sizes) > 1:
        groups["all"] = "Other queries"
    groups = {origin: name for origin, name in groups.items() if origin in sizes}

    def panel(rank: str, origin: str, metric: str) -> Panel:
        steps = {
            label: read_set.each(NameShare, rank=rank, origin=origin, metric=metric)
            for label, read_set in read_sets.items()
        }
        heading, label = f"{groups[origin]} given {NAMES[metric]}", f"Queries, at {rank}"
        found = across(first.site, heading, label, "reference", steps, "Reference")
        return found._replace(chart=found.chart._replace(width=460, height=300))

    sentences = [
        f"The same {count(first.about.queries)} queries ({first.label}) against each reference of the series"
        f" {first.benchmark.about.series}, with recommended thresholds applied (MP). A query that gets no"
        " name counts in neither share.",
        *(meaning for word, meaning in REFERENCES.items() if any(word in label for label in read_sets)),
    ]
    if sizes.keys() != {"all"}:
        local, foreign = (count(sizes.get(origin, 0)) for origin in ("local", "foreign"))
        sentences.append(f"{LOCAL} There are {local} local queries and {foreign} foreign ones.")
    return by_rank(
        first,
        title,
        " ".join(sentences),
        lambda rank: drawn(panel(rank, origin, metric) for metric in NAMES for origin in groups),
    )._replace(read_sets=list(read_sets.values()))


def _other_queries(title: str, read_sets: Mapping[str, SiteReadSet]) -> Figure:
    first = next(iter(read_sets.values()))

    def panel(rank: str, partition: str) -> Panel:
        steps = {label: each.metric("accuracy", "AR", partition, rank) for label, each in read_sets.items()}
        return across(first.site, QUERIES[partition], f"Accuracy at {rank}", "benchmark", steps)

    sizes = "; ".join(
        f"{label}, {count(each.about.queries)} {each.label}" for label, each in read_sets.items()
    )
    return by_rank(
        first,
        title,
        f"Each benchmark of the series {first.benchmark.about.series} is scored on its own queries: {sizes}."
        " Which of them are known depends on its reference, so a line can compare different queries."
        " Classifiers are used as recommended (AR).",
        lambda rank: drawn(panel(rank, partition) for partition in QUERIES),
    )._replace(read_sets=list(read_sets.values()))
