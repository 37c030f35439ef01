-- One row per run, rank, partition and threshold. A run without scores has only the threshold 0.
CREATE VIEW coverage_curve AS
WITH passing AS (
    SELECT benchmark, marker, alphabet, reads, classifier, rank, partition, score, hundredth,
        sum(tallies.queries)::BIGINT AS queries,
        sum(CASE WHEN step >= hundredth THEN tallies.queries ELSE 0 END)::BIGINT AS calls,
        sum(CASE WHEN correct_step >= hundredth THEN tallies.queries ELSE 0 END)::BIGINT AS correct
    FROM store.board
    JOIN store.score_tallies AS tallies USING (run_id, depth)
    JOIN store.partitions USING (truth)
    CROSS JOIN range(101) AS thresholds (hundredth)
    WHERE score IS NOT NULL OR hundredth = 0
    GROUP BY ALL
)
SELECT benchmark, marker, alphabet, reads, classifier, rank, partition, score,
    hundredth / 100 AS threshold, queries, calls, correct,
    calls / queries AS coverage,
    correct / nullif(calls, 0) AS accuracy
FROM passing;
