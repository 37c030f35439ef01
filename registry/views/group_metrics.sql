-- One row per run, query group, setting, rank, partition and metric.
CREATE VIEW group_metrics AS
SELECT benchmark, marker, alphabet, reads, classifier, query_group, setting, rank, partition, metric,
    sum(parts.numerator)::BIGINT AS numerator,
    sum(parts.denominator)::BIGINT AS denominator,
    sum(parts.numerator) / nullif(sum(parts.denominator), 0) AS value
FROM store.board
JOIN store.metric_parts AS parts USING (run_id, depth)
GROUP BY ALL;
