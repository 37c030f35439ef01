"""A split, as a stored benchmark."""

import json
from dataclasses import dataclass

import numpy as np
import pandas as pd

from taxbench.benchmarks.add import AddedBenchmark, store_queries, store_reference, summarise
from taxbench.benchmarks.audit.findings import store_coverage
from taxbench.benchmarks.read_sets import store_read_set
from taxbench.benchmarks.splits.siblings import AMPLICON, Sibling
from taxbench.ingest.references.checklist import Checklist
from taxbench.registry.records import Benchmark, ReadSet
from taxbench.registry.transaction import Transaction

NOVEL = """
SELECT ranks.name, count(*)
FROM store.queries
JOIN store.ranks ON ranks.benchmark_id = queries.benchmark_id AND depth = observed_ranks
WHERE queries.benchmark_id = ? AND observed_ranks < named_ranks
GROUP BY depth, ranks.name
ORDER BY depth
"""


@dataclass
class SplitBenchmark(AddedBenchmark):
    design: str
    folds: int
    first_novel: dict[str, int]  # queries, by rank

    def __str__(self) -> str:
        design = "LEAKED: each query is in its own reference" if self.design == "leaked" else self.design
        novel = ", ".join(f"{count:,} at {rank}" for rank, count in self.first_novel.items()) or "none"
        folds = f"{self.folds} folds" if self.folds > 1 else "1 fold"
        return f"{super().__str__()}\nDesign: {design}, {folds}. Queries first novel: {novel}."


def store_split(
    tx: Transaction, record: Benchmark, sibling: Sibling, checklist: Checklist | None
) -> SplitBenchmark:
    library, split = sibling.source.library, sibling.split
    # A record that every fold lacks is no reference at all.
    kept, asked = np.flatnonzero(~split.hidden.all(axis=0)), np.flatnonzero(split.fold)
    fold, ref_no = np.nonzero(split.hidden[:, kept])
    reference = library.take(kept)
    record = store_reference(tx, record, reference, pd.DataFrame({"fold": fold + 1, "ref_no": ref_no}))
    if checklist:
        store_coverage(tx, record.benchmark_id, reference, checklist)
    del reference  # It is as large as the library.
    queries = library.take(asked)
    queries.records["fold"] = split.fold[asked]
    if split.groups is not None:
        queries.records["query_group"] = split.groups.array[asked]
    # One library is one taxonomy, so a name under another parent is another taxon.
    query_nos = pd.Series(store_queries(tx, record, "main", queries, "homonym"), asked)
    for name, sequences in sibling.reads.items():
        reads = pd.DataFrame({"query_no": query_nos}).join(sequences.rename("sequence"), how="inner")
        how = json.dumps(sibling.parameters) if name == AMPLICON else None
        read_set = ReadSet(
            benchmark_id=record.benchmark_id, reads=name, alphabet=library.alphabet, parameters=how
        )
        if len(reads):
            store_read_set(tx, read_set, reads.assign(nearest_identity=sibling.identities.get(name, np.nan)))
    return SplitBenchmark(
        **vars(summarise(tx, record, next(iter(sibling.reads)))),
        design=record.design,
        folds=len(np.unique(split.fold[asked])),
        first_novel=dict(tx.sql.execute(NOVEL, [record.benchmark_id]).fetchall()),
    )
