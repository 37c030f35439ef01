-- One row per benchmark and rank: how far the reference and the queries hold the same taxa.
CREATE VIEW overlap AS
WITH asked AS (
    SELECT benchmark_id, clade_depth AS depth, clade_id AS taxon_id,
        count(*) AS queries,
        count(*) FILTER (clade_depth < observed_ranks) AS observed,
        count(*) FILTER (clade_depth = observed_ranks) AS first_novel
    FROM store.clade_members
    JOIN store.queries USING (benchmark_id, query_no)
    GROUP BY ALL
),
held AS (
    SELECT benchmark_id, depth, taxon_id, count(*) AS refs
    FROM (
        SELECT benchmark_id, generate_subscripts(lineage, 1) - 1 AS depth, unnest(lineage) AS taxon_id
        FROM store.refs
        JOIN store.taxa USING (benchmark_id, taxon_id)
    )
    GROUP BY ALL
)
SELECT benchmarks.name AS benchmark, ranks.name AS rank,
    count(*) FILTER (asked.observed > 0) AS shared_taxa,
    count(*) FILTER (asked.observed < asked.queries) AS query_only_taxa,
    count(*) FILTER (asked.queries IS NULL) AS reference_only_taxa,
    coalesce(sum(asked.queries), 0)::BIGINT AS queries,
    coalesce(sum(asked.observed), 0)::BIGINT AS observed,
    coalesce(sum(asked.first_novel), 0)::BIGINT AS first_novel,
    coalesce(sum(refs) FILTER (asked.queries IS NOT NULL), 0)::BIGINT AS shared_references,
    coalesce(sum(refs) FILTER (asked.queries IS NULL), 0)::BIGINT AS unshared_references
FROM asked
FULL JOIN held USING (benchmark_id, depth, taxon_id)
JOIN store.ranks USING (benchmark_id, depth)
JOIN store.benchmarks USING (benchmark_id)
WHERE design <> 'mock'
GROUP BY ALL;
