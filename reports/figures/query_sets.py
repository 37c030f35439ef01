"""Whether read sets hold the same queries, as they must for their results to be compared."""

from collections.abc import Iterable
from dataclasses import dataclass

from taxbench.reports.site.contents import SiteReadSet
from taxbench.reports.site.records import ViewRow


@dataclass(slots=True)
class QueryDigest(ViewRow):
    source = """
        SELECT benchmarks.name AS benchmark, read_sets.reads, alphabet, sum(hash(id)) AS digest
        FROM store.read_sets
        JOIN store.benchmarks USING (benchmark_id)
        JOIN (SELECT read_set_id, query_no FROM store.reads) USING (read_set_id)
        JOIN store.queries USING (benchmark_id, query_no)
        GROUP BY ALL
    """
    benchmark: str
    reads: str
    alphabet: str
    digest: int


def query_digest(read_set: SiteReadSet) -> int:
    return sum(row.digest for row in read_set.find(QueryDigest))


def same_queries(read_sets: Iterable[SiteReadSet]) -> bool:
    return len(set(map(query_digest, read_sets))) == 1
