-- One row per run, rank, partition and threshold. A run without scores has only the threshold 0.
CREATE VIEW coverage_curve AS
WITH steps AS (
    -- A call counts up to its step, and as correct up to its correct step. Every curve goes on to 100.
    SELECT run_id, depth, partition, unnest([step, correct_step, 100]) AS step,
        unnest([queries, 0, 0]) AS calls, unnest([0, queries, 0]) AS correct
    FROM store.score_tallies
    JOIN store.partitions USING (truth)
),
counted AS (
    SELECT benchmark, marker, alphabet, reads, classifier, rank, partition, score, step,
        sum(calls)::BIGINT AS calls, sum(correct)::BIGINT AS correct
    FROM store.run_ranks
    JOIN steps USING (run_id, depth)
    GROUP BY ALL
),
passing AS (
    SELECT benchmark, marker, alphabet, reads, classifier, rank, partition, score,
        unnest(range(lead(step, 1, -1) OVER downwards + 1, step + 1)) AS hundredth,
        (sum(counted.calls) OVER curve)::BIGINT AS queries,
        (sum(counted.calls) OVER downwards)::BIGINT AS calls,
        (sum(counted.correct) OVER downwards)::BIGINT AS correct
    FROM counted
    WINDOW curve AS (PARTITION BY benchmark, marker, alphabet, reads, classifier, rank, partition, score),
        downwards AS (curve ORDER BY step DESC)
)
SELECT benchmark, marker, alphabet, reads, classifier, rank, partition, score,
    hundredth / 100 AS threshold, queries, calls, correct,
    calls / queries AS coverage,
    correct / nullif(calls, 0) AS accuracy
FROM passing
WHERE score IS NOT NULL OR hundredth = 0;
