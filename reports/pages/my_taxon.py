"""My taxon: a page for each read set, and its clades in small files that are loaded on demand."""

from collections.abc import Iterator

import numpy as np

from taxbench.reports import taxa
from taxbench.reports.site import caveats
from taxbench.reports.site.contents import Page, Site, SiteReadSet
from taxbench.reports.taxa import CladeResults, Taxon

FILE_SIZE = 25_000  # bytes, roughly


def pages(site: Site) -> Iterator[Page]:
    for read_set in site.scored_read_sets:
        found = taxa.clades(read_set)
        if not found.taxa:
            continue
        benchmark = read_set.benchmark
        index = {
            "ranks": read_set.ranks,
            "naming": [found.naming(rank) for rank in read_set.ranks],
            "files": _write(read_set, found),
            "name": read_set.folder.removeprefix("benchmarks/").replace("/", "-"),
        }
        yield Page(
            f"{read_set.folder}/{taxa.PAGE}",
            f"{benchmark.name}: my taxon, {read_set.label}",
            "my_taxon.html",
            {"index": index, "names": found.classifiers, "caveats": caveats.across([read_set], False)},
            benchmark,
            read_set,
            "My taxon",
            summary=f"Which {benchmark.about.marker} classifier is best in each clade, and its confusions.",
            scripts=("my-taxon.js",),
            styles=("my-taxon.css",),
        )


def _write(read_set: SiteReadSet, found: CladeResults) -> list[tuple[str, str]]:
    """Add the clades to the site, and give each file's first lineage and its path.

    A file has what lies directly under some neighbouring lineages:
    confusions: each lineage's, as JSON.
    clades: each child's parent lineage, name, depth and number of scored ranks.
    counts: for each child and each of its ranks, the queries, the known ones, and every classifier's COUNTS.
    """
    sizes = found.scored[["queries", "known_queries"]]
    counts = np.column_stack([sizes, found.counts.reshape(len(sizes), -1)])
    rows = found.scored.groupby("lineage").indices
    confusions = found.confusions_of_clades
    children: dict[str, list[Taxon]] = {lineage: [] for lineage in ["", *found.taxa]}
    for each in found.taxa.values():
        children[taxa.parent_lineage(each.lineage, each.name)].append(each)

    files: list[list[str]] = []
    size = FILE_SIZE
    for lineage in sorted(children, key=lambda text: text.encode("utf-16-be")):  # as JavaScript orders text
        numbers = counts.shape[1] * sum(len(rows[each.lineage]) for each in children[lineage])
        needed = len(lineage) * (1 + len(children[lineage])) + len(confusions.get(lineage, "")) + 2 * numbers
        if (size := size + needed) > FILE_SIZE:
            files.append([])
            size = needed
        files[-1].append(lineage)

    def content(lineages: list[str]) -> dict[str, object]:
        under = [(lineage, each) for lineage in lineages for each in children[lineage]]
        return {
            "confusions": [(each, confusions[each]) for each in lineages if each in confusions],
            "clades": [
                (lineage, each.name, found.ranks.index(each.rank), len(rows[each.lineage]))
                for lineage, each in under
            ],
            "counts": counts[[row for _, each in under for row in rows[each.lineage]]].ravel().tolist(),
        }

    return [
        (lineages[0], read_set.site.data(f"{read_set.folder}/taxa/{number}", content(lineages)))
        for number, lineages in enumerate(files)
    ]
