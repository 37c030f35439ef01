-- One row per run, query group, setting, rank, partition and metric.
CREATE VIEW group_metrics AS
SELECT * EXCLUDE (fold)
FROM store.metrics_by('query_group');
