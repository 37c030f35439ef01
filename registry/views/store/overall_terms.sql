-- One row per classifier, benchmark that counts overall, and rank: the score, and how it varies over the resamples.
-- With no run it is 0, the worst. So it is for naming nothing, or leaving a rank out would earn the novel half.
CREATE VIEW store.overall_terms AS
WITH counted AS (
    SELECT benchmark, reads, alphabet, unnest(ranks) AS rank FROM overall_benchmarks WHERE weight > 0
),
entrants AS (
    SELECT DISTINCT classifier
    FROM store.runs
    WHERE (status = 'active' OR status = 'failed' AND NOT cleared)
        AND run_id IN (SELECT run_id FROM store.run_names SEMI JOIN counted USING (benchmark))
),
scored AS (
    SELECT benchmark, reads, alphabet, rank, classifier, mix, effective_taxa, small_group,
        names_nothing AND known_queries > 0 AS silent,
        CASE WHEN novel_weight IS NULL THEN deviations
            ELSE [(pair[1] + pair[2]) / 2 FOR pair IN list_zip(known_deviations, novel_deviations)] END AS moves,
        CASE WHEN novel_weight IS NULL THEN store.unanimous(overall, 0) + store.unanimous(overall, 1)
            ELSE (store.unanimous(known, 0) + store.unanimous(known, 1)
                + store.unanimous(novel, 0) + store.unanimous(novel, 1)) / 2 END AS unanimous
    FROM store.mixed([0.5])
    SEMI JOIN counted USING (benchmark, reads, alphabet, rank)
    JOIN store.resamples USING (run_id, setting, depth)
    WHERE setting = 'AR'
)
SELECT benchmark, rank, classifier, silent, small_group, effective_taxa,
    CASE WHEN NOT silent THEN mix ELSE 0 END AS score,
    CASE WHEN NOT silent THEN moves END AS deviations,
    CASE WHEN NOT silent THEN sqrt(list_inner_product(moves, moves)) END AS standard_error,
    CASE WHEN NOT silent THEN unanimous ELSE 0 END AS unanimous
FROM counted
CROSS JOIN entrants
LEFT JOIN scored USING (benchmark, reads, alphabet, rank, classifier);
