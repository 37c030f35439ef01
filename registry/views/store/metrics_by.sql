-- One row per run, setting, rank, partition and metric, and per 'fold' or 'query_group' if `apart` names it.
CREATE MACRO store.metrics_by(apart) AS TABLE
SELECT benchmark, marker, alphabet, reads, classifier,
    CASE WHEN apart = 'fold' THEN parts.fold END AS fold,
    CASE WHEN apart = 'query_group' THEN parts.query_group END AS query_group,
    setting, rank, partition, metric,
    sum(parts.numerator)::BIGINT AS numerator,
    sum(parts.denominator)::BIGINT AS denominator,
    sum(parts.numerator) / nullif(sum(parts.denominator), 0) AS value
FROM store.run_ranks
JOIN store.metric_parts AS parts USING (run_id, depth)
GROUP BY ALL;
