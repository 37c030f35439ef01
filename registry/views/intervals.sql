-- One row per run, setting, rank and partition for accuracy, and for MP coverage, with a 95% interval.
CREATE VIEW intervals AS
SELECT benchmark, marker, alphabet, reads, classifier, setting, rank, partition, metric,
    numerator, denominator, value, low, high,
    CASE WHEN effective_taxa >= 3 THEN standard_error END AS standard_error,
    taxa
FROM store.run_ranks
JOIN store.estimates USING (run_id, depth);
