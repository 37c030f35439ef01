-- One row per run, setting, rank, partition and metric, with folds and query groups pooled.
CREATE VIEW metrics AS
SELECT * EXCLUDE (fold, query_group)
FROM store.metrics_by(NULL);
