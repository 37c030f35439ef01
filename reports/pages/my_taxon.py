"""My taxon: a page for each read set, and its clades in small files that are loaded on demand."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np
import pandas as pd
import pyarrow as pa

from taxbench.reports import taxa
from taxbench.reports.site import caveats
from taxbench.reports.site.contents import Page, Site, SiteReadSet
from taxbench.reports.taxa import Clades

FILE_SIZE = 60_000  # bytes, roughly
CONFUSIONS = 6  # for each clade and rank

# A pair of a true and a wrong name counts for every clade above the true taxon. Each is listed as its rank,
# both names, whether the reference has the true one, and the classifiers by number with their queries.
COMMONEST = f"""
    WITH pairs AS (
        SELECT rank, lineage, sum(queries) AS total, string_split(lineage, ';') AS names,
            list_sort(list([classifier, queries])) AS makers,
            json_array(rank, true_taxon, called_taxon, in_reference::INTEGER, makers)::VARCHAR AS listed
        FROM wrong
        GROUP BY rank, lineage, true_taxon, called_taxon, in_reference
    ),
    numbered AS MATERIALIZED (
        SELECT *, row_number() OVER (ORDER BY total DESC, listed, lineage) AS number FROM pairs
    ),
    commonest AS (
        SELECT clade, unnest(min(number, {CONFUSIONS})) AS number
        FROM (SELECT rank, number, array_to_string(names[:depth], ';') AS clade
            FROM (SELECT *, generate_subscripts(names, 1) AS depth FROM numbered))
        GROUP BY clade, rank
    )
    SELECT clade, '[' || string_agg(listed, ',' ORDER BY number) || ']'
    FROM commonest JOIN numbered USING (number)
    GROUP BY clade
"""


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


def _write(read_set: SiteReadSet, found: Clades) -> list[tuple[str, str]]:
    """Add the clades to the site, siblings in one file. Give each file's first parent and its path.

    clades: each one's parent's lineage, name, depth, number of scored ranks, and confusions as JSON.
    counts: for each of them and each of its ranks, the queries, the known ones, and each classifier's COUNTS.
    """
    counts = np.column_stack(
        [found.scored[["queries", "known_queries"]], found.counts.reshape(len(found.counts), -1)]
    )
    rows = found.scored.groupby("lineage").indices
    confusions = _confusions(read_set, found)
    parents = {lineage: taxa.parent_lineage(lineage, each.name) for lineage, each in found.taxa.items()}
    files: list[list[str]] = []
    size = FILE_SIZE
    # In the order of JavaScript, which compares text by UTF-16 units.
    for _, siblings in groupby(
        sorted(parents, key=lambda each: parents[each].encode("utf-16-be")), parents.get
    ):
        if size >= FILE_SIZE:
            files.append([])
            size = 0
        for lineage in siblings:
            files[-1].append(lineage)
            size += len(lineage) + len(confusions.get(lineage, "")) + 2 * len(rows[lineage]) * counts.shape[1]

    def content(lineages: list[str]) -> dict[str, list]:
        clades = [
            (
                parents[each],
                taxon.name,
                found.ranks.index(taxon.rank),
                len(rows[each]),
                confusions.get(each, "[]"),
            )
            for each in lineages
            if (taxon := found.taxa[each])
        ]
        return {
            "clades": clades,
            "counts": counts[np.concatenate([rows[each] for each in lineages])].ravel().tolist(),
        }

    return [
        (parents[lineages[0]], read_set.site.data(f"{read_set.folder}/taxa/{number}", content(lineages)))
        for number, lineages in enumerate(files)
    ]


def _confusions(read_set: SiteReadSet, found: Clades) -> dict[str, str]:
    """Each clade's commonest confusions, by lineage."""
    numbers = pd.Index(found.classifiers).get_indexer(found.confusions["classifier"])
    wrong = pa.table(found.confusions.assign(classifier=numbers))
    return dict(read_set.site.connection.from_arrow(wrong).query("wrong", COMMONEST).fetchall())
