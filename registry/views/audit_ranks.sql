-- One row per benchmark and rank: how deep and how thin its reference is.
CREATE VIEW audit_ranks AS
WITH lowest AS (
    SELECT benchmark_id, taxon_id, count(*) AS records FROM store.refs GROUP BY ALL
),
sizes AS (
    SELECT benchmark_id, taxon_id, sum(records) AS records
    FROM (SELECT benchmark_id, unnest(lineage) AS taxon_id, records FROM lowest JOIN store.taxa USING (benchmark_id, taxon_id))
    GROUP BY ALL
)
SELECT benchmarks.name AS benchmark, ranks.name AS rank, depth,
    coalesce(sum(records) FILTER (NOT placeholder), 0)::BIGINT AS named_references,
    count(records) FILTER (NOT placeholder) AS taxa,
    count(records) FILTER (records = 1 AND NOT placeholder) AS singletons,
    median(records) FILTER (NOT placeholder) AS median_per_taxon,
    count(records) FILTER (placeholder) AS placeholders
FROM store.benchmarks
JOIN store.ranks USING (benchmark_id)
LEFT JOIN (FROM store.taxa JOIN sizes USING (benchmark_id, taxon_id)) USING (benchmark_id, depth)
GROUP BY ALL;
