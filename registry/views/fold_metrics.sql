-- One row per run, fold, setting, rank, partition and metric.
CREATE VIEW fold_metrics AS
SELECT benchmark, marker, alphabet, reads, classifier, fold, setting, rank, partition, metric,
    sum(parts.numerator)::BIGINT AS numerator,
    sum(parts.denominator)::BIGINT AS denominator,
    sum(parts.numerator) / nullif(sum(parts.denominator), 0) AS value
FROM store.board
JOIN store.metric_parts AS parts USING (run_id, depth)
GROUP BY ALL;
