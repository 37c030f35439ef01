"""Small benchmarks and runs, written as the files that users would give."""

import json

import taxbench

RANKS = ["family", "genus", "species"]


def write_table(path, header, rows):
    lines = ["\t".join(map(str, row)) for row in [header, *rows]]
    path.write_text("\n".join(lines) + "\n", "utf-8")
    return path


def write_lineages(path, lineages, ranks=RANKS):
    """`lineages` are texts such as `F1;Morus`, by ID."""
    padded = ([id, *(text.split(";") + [""] * len(ranks))[: len(ranks)]] for id, text in lineages.items())
    return write_table(path, ["id", *ranks], padded)


def add(folder, reference, queries, ranks=RANKS, name="b", **options):
    references = {f"r{i}": text for i, text in enumerate(reference)}
    return taxbench.add_benchmark(
        name,
        marker="ITS",
        reference=write_lineages(folder / "reference.tsv", references, ranks),
        queries=write_lineages(folder / "queries.tsv", queries, ranks),
        **options,
    )


def submit(folder, calls, classifier="c", ranks=RANKS, **options):
    file = write_lineages(folder / "calls.tsv", calls, ranks)
    return taxbench.submit(file, benchmark="b", classifier=classifier, **options)


def submit_long(folder, rows, classifier="c", **options):
    """`rows` are (query, rank, taxon or None for novel, confidence)."""
    table = ([q, rank, "named" if taxon else "novel", taxon or "", score] for q, rank, taxon, score in rows)
    file = write_table(folder / "long.tsv", ["query_id", "rank", "call", "taxon", "confidence"], table)
    return taxbench.submit(file, benchmark="b", classifier=classifier, **options)


def outcomes(column, query="q", setting="FP", classifier="c"):
    """A column of one query's outcomes, from the top rank down."""
    found = taxbench.sql(
        f"SELECT list({column} ORDER BY list_position(ranks, rank))::JSON FROM outcomes JOIN benchmarks"
        " USING (benchmark) WHERE query_id = ? AND setting = ? AND classifier = ?",
        [query, setting, classifier],
    )
    return json.loads(found.iat[0, 0])
