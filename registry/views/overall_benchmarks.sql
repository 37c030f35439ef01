-- One row per benchmark: whether it counts in the view overall, and for how much.
CREATE VIEW overall_benchmarks AS
WITH listed AS (
    SELECT name AS benchmark, marker, reads, alphabet, ranks, citation, simulated, private_truth,
        parameters ->> '$.suite.licence' AS licence,
        (parameters -> '$.suite') IS NOT NULL AS in_suite,
        coalesce(series, min(series) OVER one_reference, min(name) OVER one_reference) AS library,
        CASE
            WHEN design = 'mock' THEN 'mock community'
            WHEN design = 'leaked' THEN 'leaked'
            WHEN ranks IS NULL THEN 'too few named queries'
            WHEN NOT in_suite AND benchmark_id NOT IN (SELECT benchmark_id FROM store.run_names) THEN 'never run'
        END AS unfit
    FROM store.benchmarks
    JOIN store.overall_read_sets USING (benchmark_id)
    WINDOW one_reference AS (PARTITION BY marker, checksum)
),
judged AS (
    SELECT *,
        CASE
            WHEN unfit IS NOT NULL THEN unfit
            WHEN count(*) FILTER (in_suite AND unfit IS NULL) OVER () > 1
                THEN CASE WHEN NOT in_suite THEN 'not in the suite' END
            WHEN simulated AND bool_or(NOT simulated AND unfit IS NULL) OVER () THEN 'simulated'
        END AS not_counted
    FROM listed
)
SELECT benchmark, marker, reads, alphabet, ranks, library,
    CASE WHEN not_counted IS NOT NULL THEN 0 ELSE
        1 / count(*) FILTER (not_counted IS NULL) OVER (PARTITION BY library)
            / count(DISTINCT library) FILTER (not_counted IS NULL) OVER ()
    END AS weight,
    not_counted, in_suite, private_truth, licence, citation
FROM judged;
