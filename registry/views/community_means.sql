-- One row per run on a mock community and rank, with the mean of each metric over the samples.
CREATE VIEW community_means AS
SELECT benchmark, marker, alphabet, reads, classifier, rank,
    count(DISTINCT sample) AS samples,
    round(favg(value) FILTER (metric = 'taxon_accuracy'), 12) AS taxon_accuracy,
    round(favg(value) FILTER (metric = 'taxon_detection'), 12) AS taxon_detection,
    round(2 * taxon_accuracy * taxon_detection / greatest(taxon_accuracy + taxon_detection, 1e-300), 12) AS taxon_f,
    round(favg(value) FILTER (metric = 'bray_curtis'), 12) AS bray_curtis,
    round(favg(value) FILTER (metric = 'richness_ratio'), 12) AS richness_ratio,
    round(favg(value) FILTER (metric = 'name_accuracy'), 12) AS name_accuracy,
    round(favg(value) FILTER (metric = 'unnamed_share'), 12) AS unnamed_share
FROM community_metrics
GROUP BY benchmark, marker, alphabet, reads, classifier, rank;
