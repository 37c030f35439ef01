-- One row per run, rank and partition that has queries, under FP.
CREATE VIEW calibration_error AS
SELECT benchmark, marker, alphabet, reads, classifier, rank, partition,
    sum(bins.calls)::BIGINT AS calls,
    fsum(bins.calls * abs(mean_confidence - accuracy)) / sum(bins.calls) AS expected_calibration_error,
    fsum(bins.calls * bins.brier_score) / sum(bins.calls) AS brier_score
FROM reliability AS bins
GROUP BY ALL;
