-- One row per run, rank, partition and hundredth of confidence, under FP.
CREATE VIEW store.confidence_steps AS
SELECT benchmark, marker, alphabet, reads, classifier, rank, partition,
    -- Identity and consensus are no probabilities, and a call with no confidence counts as 1.
    CASE WHEN score = 'confidence' AND step >= 0 THEN step ELSE 100 END AS hundredth,
    sum(queries) AS calls,
    sum(correct) AS correct,
    fsum(confidence) AS confidence,
    fsum(squared_error) AS squared_error
FROM store.run_ranks
JOIN store.score_tallies USING (run_id, depth)
JOIN store.partitions USING (truth)
GROUP BY ALL;
