-- One row per tally and metric that it counts towards. The metric views add these up.
CREATE VIEW store.metric_parts AS
SELECT run_id, fold, query_group, setting, depth, partition, metric,
    queries * terms.numerator AS numerator,
    queries * terms.denominator AS denominator,
    weight * terms.numerator AS weighted_numerator,
    weight * terms.denominator AS weighted_denominator
FROM store.tallies
JOIN store.metric_terms AS terms USING (setting, truth, call, correct, correct_above);
