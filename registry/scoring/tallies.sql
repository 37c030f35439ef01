-- One row per run, fold, query group, setting, rank and kind of outcome.
INSERT INTO store.tallies BY NAME
WITH shared AS (
    SELECT run_id, pattern_id, fold, query_group, count(*) AS queries, sum(weight) AS weight
    FROM store.answers
    JOIN store.run_names USING (run_id)
    JOIN store.queries USING (benchmark_id, query_no)
    WHERE answers.run_id BETWEEN $first AND $last
    GROUP BY ALL
)
SELECT run_id, fold, query_group, setting, depth, truth, call, correct, correct_above,
    sum(queries) AS queries, sum(weight) AS weight
FROM shared
JOIN store.verdicts USING (run_id, pattern_id)
WHERE verdicts.run_id BETWEEN $first AND $last
GROUP BY ALL
ORDER BY ALL;
