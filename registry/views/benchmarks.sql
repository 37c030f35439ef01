-- One row per benchmark.
CREATE VIEW benchmarks AS
SELECT name AS benchmark, marker,
    (SELECT list(name ORDER BY depth) FROM store.ranks WHERE benchmark_id = listed.benchmark_id) AS ranks,
    (SELECT count(*) FROM store.refs WHERE benchmark_id = listed.benchmark_id) AS reference_size,
    queries, CASE WHEN design <> 'mock' THEN observed_everywhere END AS observed_everywhere,
    folds, design, parameters, series, simulated, private_truth,
    description, citation, checksum
FROM store.benchmarks AS listed
LEFT JOIN (
    SELECT benchmark_id,
        count(*) AS queries,
        count(*) FILTER (observed_ranks = named_ranks AND named_ranks > 0) AS observed_everywhere,
        count(DISTINCT fold) AS folds
    FROM store.queries
    GROUP BY ALL
) USING (benchmark_id);
