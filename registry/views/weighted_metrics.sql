-- One row per run, setting, rank, partition and metric, with each query counted by its abundance.
CREATE VIEW weighted_metrics AS
SELECT benchmark, marker, alphabet, reads, classifier, setting, rank, partition, metric,
    sum(parts.weighted_numerator)::DOUBLE AS numerator,
    sum(parts.weighted_denominator)::DOUBLE AS denominator,
    sum(parts.weighted_numerator) / nullif(sum(parts.weighted_denominator), 0) AS value
FROM store.run_ranks
JOIN store.metric_parts AS parts USING (run_id, depth)
GROUP BY ALL;
