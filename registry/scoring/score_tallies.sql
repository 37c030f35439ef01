-- One row per run, rank, kind of truth and step of the score.
INSERT INTO store.score_tallies BY NAME
WITH new_answers AS NOT MATERIALIZED (
    FROM store.answers WHERE run_id BETWEEN $first AND $last
),
-- Calls are added up before they are judged, which is quicker. One with no confidence counts as 1.
called AS (
    SELECT run_id, pattern_id, depth, store.step(store.strength(score, confidence, identity, consensus)) AS step,
        weakest_step, count(*) AS queries,
        fsum(coalesce(confidence, 1)) AS total, fsum(coalesce(confidence * confidence, 1)) AS squares
    FROM store.calls
    JOIN store.runs USING (run_id)
    JOIN new_answers USING (run_id, query_no)
    WHERE calls.run_id BETWEEN $first AND $last
    GROUP BY ALL
),
uncalled AS (
    SELECT run_id, pattern_id, depth, -1 AS step, -1 AS weakest_step, queries, queries AS total, queries AS squares
    FROM (SELECT run_id, pattern_id, count(*) AS queries FROM new_answers GROUP BY ALL)
    JOIN store.patterns USING (run_id, pattern_id)
    CROSS JOIN (SELECT DISTINCT depth FROM store.ranks)
    WHERE ((named | novel) >> depth) & 1 = 0
)
SELECT run_id, depth, truth, step,
    -- A novel call is correct only while every call above it stands.
    CASE WHEN NOT verdicts.correct THEN -1 WHEN call = 'named' THEN step ELSE weakest_step END AS correct_step,
    sum(queries) AS queries,
    sum(if(verdicts.correct, queries, 0)) AS correct,
    -- Rounded, so that the order in which threads add them up leaves no mark.
    round(fsum(total), 9) AS confidence,
    abs(round(fsum(if(verdicts.correct, squares - 2 * total + queries, squares)), 7)) AS squared_error
FROM (FROM called UNION ALL FROM uncalled)
JOIN (FROM store.verdicts WHERE run_id BETWEEN $first AND $last AND setting = 'FP') AS verdicts
    USING (run_id, pattern_id, depth)
GROUP BY ALL
ORDER BY ALL;
