-- One row per run, rank, partition and hundredth of confidence that has calls, under FP.
CREATE VIEW calibration AS
SELECT benchmark, marker, alphabet, reads, classifier, rank, partition,
    hundredth / 100 AS confidence_from,
    calls::BIGINT AS calls,
    sum(confidence) OVER so_far / sum(calls) OVER whole AS cumulative_confidence,
    sum(correct) OVER so_far / sum(calls) OVER whole AS cumulative_correct
FROM store.confidence_steps
WINDOW whole AS (PARTITION BY benchmark, marker, alphabet, reads, classifier, rank, partition),
    so_far AS (whole ORDER BY hundredth);
