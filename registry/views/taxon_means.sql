-- One row per run, setting, rank, and rank of the true taxa averaged over. Each taxon counts once.
CREATE VIEW taxon_means AS
SELECT benchmark, marker, alphabet, reads, classifier, setting, rank, taxon_rank,
    count(accuracy) AS taxa,
    favg(accuracy) AS mean_accuracy
FROM taxon_metrics
GROUP BY ALL;
