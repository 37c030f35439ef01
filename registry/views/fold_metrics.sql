-- One row per run, fold, setting, rank, partition and metric.
CREATE VIEW fold_metrics AS
SELECT * EXCLUDE (query_group)
FROM store.metrics_by('fold');
