-- One row per run, rank, kind of truth and step of the score.
INSERT INTO store.score_tallies BY NAME
WITH scored AS (
    SELECT run_id, depth, truth, correct,
        coalesce(confidence, 1) AS probability,
        if(novel IS NULL, -1, store.step(score, confidence, identity, consensus)) AS step,
        -- A novel call is correct only while every call above it stands.
        CASE WHEN NOT correct THEN -1 WHEN call = 'named' THEN step ELSE weakest_step END AS correct_step
    FROM store.answers
    JOIN store.runs USING (run_id)
    JOIN store.verdicts USING (run_id, pattern_id)
    LEFT JOIN (FROM store.calls WHERE run_id BETWEEN $first AND $last) USING (run_id, query_no, depth)
    WHERE answers.run_id BETWEEN $first AND $last AND setting = 'FP'
)
SELECT run_id, depth, truth, step, correct_step,
    count(*) AS queries,
    count(*) FILTER (correct) AS correct,
    -- Rounded, so that the order in which threads add them up leaves no mark.
    round(fsum(probability), 9) AS confidence,
    round(fsum((probability - correct::INTEGER) * (probability - correct::INTEGER)), 7) AS squared_error
FROM scored
GROUP BY ALL
ORDER BY ALL;
