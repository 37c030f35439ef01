-- One row per run, setting, rank, partition and metric, with folds and query groups pooled.
CREATE VIEW metrics AS
SELECT benchmark, marker, alphabet, reads, classifier, setting, rank, partition, metric,
    sum(parts.numerator)::BIGINT AS numerator,
    sum(parts.denominator)::BIGINT AS denominator,
    sum(parts.numerator) / nullif(sum(parts.denominator), 0) AS value
FROM store.board
JOIN store.metric_parts AS parts USING (run_id, depth)
GROUP BY ALL;
