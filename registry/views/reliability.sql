-- One row per run, rank, partition and tenth of confidence that has calls, under FP.
CREATE VIEW reliability AS
SELECT benchmark, marker, alphabet, reads, classifier, rank, partition,
    least(hundredth // 10, 9) / 10 AS confidence_from,
    sum(steps.calls)::BIGINT AS calls,
    fsum(confidence) / sum(steps.calls) AS mean_confidence,
    sum(correct) / sum(steps.calls) AS accuracy,
    fsum(squared_error) / sum(steps.calls) AS brier_score
FROM store.confidence_steps AS steps
GROUP BY ALL;
