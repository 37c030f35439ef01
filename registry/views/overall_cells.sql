-- One row per classifier and benchmark that counts in the view overall, whether or not it was run there.
CREATE VIEW overall_cells AS
WITH means AS (
    SELECT benchmark, classifier, avg(score) AS score,
        coalesce(list(rank ORDER BY list_position(ranks, rank)) FILTER (silent), []) AS silent_ranks,
        bool_or(small_group IS NOT NULL) AS unbalanced
    FROM store.overall_terms
    JOIN overall_benchmarks USING (benchmark)
    GROUP BY ALL
),
tried AS (
    SELECT benchmark, reads, alphabet, classifier,
        CASE WHEN bool_or(runs.status = 'active') THEN 'scored' ELSE 'failed' END AS result,
        bool_or(runs.status = 'active' AND (outside_taxonomy OR outside_information IS NOT NULL)) AS outside_data
    FROM store.runs
    JOIN store.run_names USING (run_id, classifier)
    WHERE runs.status = 'active' OR runs.status = 'failed' AND NOT cleared
    GROUP BY ALL
)
SELECT benchmark, marker, reads, alphabet, classifier, coalesce(result, 'not run') AS result, score, weight,
    silent_ranks, unbalanced,
    tuned.library IS NOT NULL AS tuned,
    coalesce(outside_data, false) AS outside_data,
    classify_seconds, classify_peak_bytes, train_seconds, train_peak_bytes,
    coalesce(costs_compare, false) AS costs_compare, hardware, cores, gpu
FROM means
JOIN overall_benchmarks USING (benchmark)
LEFT JOIN tried USING (benchmark, reads, alphabet, classifier)
LEFT JOIN store.tuned USING (classifier, library)
LEFT JOIN store.overall_costs USING (benchmark, reads, alphabet, classifier);
