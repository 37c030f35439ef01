-- One row per classifier, benchmark, stage, read set and allocation of hardware.
CREATE VIEW resources AS
WITH stages AS (
    SELECT benchmark_id, classifier, alphabet, reads, stage, cores, gpu, hardware,
        round(fsum(traces.wall_seconds), 6) AS wall_seconds,
        fsum(traces.cpu_percent * traces.wall_seconds)
            / nullif(fsum(traces.wall_seconds) FILTER (traces.cpu_percent IS NOT NULL), 0) AS cpu_percent,
        max(traces.peak_rss_bytes) AS peak_rss_bytes,
        bool_or(traces.estimated) AS estimated
    FROM store.traces
    WHERE NOT withdrawn
    GROUP BY ALL
)
SELECT benchmarks.name AS benchmark, stages.alphabet, reads, stages.classifier, stage, stages.cores, stages.gpu,
    wall_seconds, cpu_percent, peak_rss_bytes, models.bytes AS model_bytes, stages.hardware, estimated,
    min(wall_seconds) FILTER (stages.cores = 1 AND NOT stages.gpu) OVER same_job / nullif(wall_seconds, 0) AS speedup
FROM stages
JOIN store.benchmarks USING (benchmark_id)
LEFT JOIN store.models
    ON (models.benchmark_id, models.classifier, models.alphabet, models.gpu)
        = (stages.benchmark_id, stages.classifier, stages.alphabet, stages.gpu)
    AND NOT models.withdrawn
    AND models.cores IS NOT DISTINCT FROM stages.cores
    AND models.hardware IS NOT DISTINCT FROM stages.hardware
WINDOW same_job AS (PARTITION BY benchmarks.name, stages.classifier, stages.alphabet, reads, stage, stages.hardware);
