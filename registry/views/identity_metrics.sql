-- One row per run, band of identity to the nearest reference, setting, rank, partition and metric.
CREATE VIEW identity_metrics AS
WITH bands (identity_band, identity_from, identity_under) AS (VALUES
    ('100', 100, 101), ('99-100', 99, 100), ('97-99', 97, 99), ('95-97', 95, 97), ('90-95', 90, 95),
    ('85-90', 85, 90), ('80-85', 80, 85), ('0-80', 0, 80)
),
shared AS (
    SELECT benchmark, reads, classifier, run_id, pattern_id, floor(nearest_identity) AS identity, count(*) AS queries
    FROM store.run_names
    JOIN store.answers USING (run_id)
    JOIN (SELECT read_set_id, query_no, nearest_identity FROM store.reads) USING (read_set_id, query_no)
    WHERE nearest_identity IS NOT NULL
    GROUP BY ALL
),
tallied AS (
    SELECT benchmark, reads, classifier, run_id, identity_band, identity_from,
        setting, depth, truth, call, correct, correct_above, sum(queries) AS queries
    FROM shared
    JOIN bands ON identity >= identity_from AND identity < identity_under
    JOIN store.verdicts USING (run_id, pattern_id)
    GROUP BY ALL
)
SELECT benchmark, marker, alphabet, reads, classifier, identity_band, identity_from, setting, rank, partition, metric,
    sum(queries * terms.numerator)::BIGINT AS numerator,
    sum(queries * terms.denominator)::BIGINT AS denominator,
    sum(queries * terms.numerator) / nullif(sum(queries * terms.denominator), 0) AS value
FROM store.run_ranks
JOIN tallied USING (benchmark, reads, classifier, run_id, depth)
JOIN store.metric_terms AS terms USING (setting, truth, call, correct, correct_above)
GROUP BY ALL;
