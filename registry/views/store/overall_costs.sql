-- One row per active run with a cost of classifying: on the allocation that most runs of its read set share, if it has that.
CREATE VIEW store.overall_costs AS
WITH measured AS (
    SELECT resources.*, count(*) OVER (PARTITION BY read_set_id, hardware, cores, gpu) AS sharing
    FROM resources
    JOIN store.run_names USING (benchmark, alphabet, reads, classifier)
    WHERE stage = 'classify' AND status = 'active'
),
ordered AS (
    SELECT *,
        dense_rank() OVER (
            PARTITION BY benchmark, alphabet, reads ORDER BY hardware IS NULL OR cores IS NULL, sharing DESC, gpu, cores, hardware
        ) AS choice
    FROM measured
),
chosen AS (
    FROM ordered QUALIFY choice = min(choice) OVER (PARTITION BY benchmark, alphabet, reads, classifier)
)
SELECT chosen.benchmark, chosen.alphabet, chosen.reads, chosen.classifier, chosen.hardware, chosen.cores, chosen.gpu,
    chosen.wall_seconds AS classify_seconds, chosen.peak_rss_bytes AS classify_peak_bytes,
    training.wall_seconds AS train_seconds, training.peak_rss_bytes AS train_peak_bytes,
    choice = 1 AND chosen.hardware IS NOT NULL AND chosen.cores IS NOT NULL AND NOT chosen.estimated AS costs_compare
FROM chosen
LEFT JOIN resources AS training
    ON training.stage = 'train'
    AND (training.benchmark, training.alphabet, training.classifier, training.gpu)
        = (chosen.benchmark, chosen.alphabet, chosen.classifier, chosen.gpu)
    AND training.cores IS NOT DISTINCT FROM chosen.cores
    AND training.hardware IS NOT DISTINCT FROM chosen.hardware;
