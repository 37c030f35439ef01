-- One row per run, setting and rank, with all that a leaderboard shows of the run itself.
INSERT INTO store.standings BY NAME
WITH counts AS (
    SELECT run_id, setting, depth,
        sum(if(truth = 'observed', queries, 0)) AS known_queries,
        sum(if(truth <> 'unscored', queries, 0)) AS scored,
        sum(if(truth <> 'unscored' AND call = 'named', queries, 0)) AS named,
        sum(if(call = 'named' AND correct, queries, 0)) AS named_right,
        -- Only MP has queries with no call. That is the right answer where the reference has no name to give.
        sum(if(call = 'novel' AND correct OR call = 'none' AND truth IN ('novel_here', 'novel_above'), queries, 0))
            AS unnamed_right
    FROM store.tallies
    WHERE run_id BETWEEN $first AND $last
    GROUP BY ALL
),
accuracies AS (
    SELECT run_id, setting, depth, unit_depth,
        any_value(estimate) FILTER (partition = 'all') AS overall,
        any_value(estimate) FILTER (partition = 'observed_everywhere') AS known,
        any_value(estimate) FILTER (partition = 'novel_anywhere') AS novel
    FROM (
        SELECT *, struct_pack(value, low, high, denominator, standard_error, effective_taxa, too_small) AS estimate
        FROM store.estimates
        WHERE run_id BETWEEN $first AND $last AND metric = 'accuracy'
    )
    GROUP BY ALL
)
SELECT run_id, setting, depth, resampled_rank, overall, known, novel, known_queries,
    scored AS queries,
    named_right / nullif(scored, 0) AS right_names,
    (named - named_right) / nullif(scored, 0) AS wrong_names,
    unnamed_right / nullif(scored, 0) AS rightly_unnamed,
    (scored - named - unnamed_right) / nullif(scored, 0) AS wrongly_unnamed,
    -- A token few names do not buy a place for a run that scores by its silence.
    named = 0 OR (10 * named < known_queries AND named < unnamed_right) AS names_nothing,
    list_inner_product(known_deviations, novel_deviations) AS covariance
FROM counts
JOIN accuracies USING (run_id, setting, depth)
JOIN (FROM store.resamples WHERE run_id BETWEEN $first AND $last) USING (run_id, setting, depth)
JOIN (
    SELECT run_id, depth AS unit_depth, name AS resampled_rank
    FROM store.runs JOIN store.read_sets USING (read_set_id) JOIN store.ranks USING (benchmark_id)
) USING (run_id, unit_depth)
ORDER BY run_id, setting, depth;
