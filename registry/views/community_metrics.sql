-- One row per run on a mock community, sample, rank and metric, under AR.
CREATE VIEW community_metrics AS
WITH tallied AS (
    SELECT benchmark, marker, alphabet, reads, classifier, sample, rank,
        count(*) FILTER (status = 'found') AS hits,
        count(*) FILTER (status <> 'missed') AS found,
        count(*) FILTER (status IN ('found', 'missed')) AS expected,
        count(*) FILTER (status = 'found' AND named_to = rank) AS right_names,
        count(*) FILTER (status = 'false') AS false_names,
        -- Both sides add up to 1. If only presence is known, there is nothing to compare.
        CASE WHEN count(expected_share) = count(*) THEN fsum(abs(expected_share - found_share)) / 2 END AS distance,
        fsum(CASE WHEN named_to = rank THEN 0 ELSE found_share END) AS unnamed
    FROM community_taxa
    GROUP BY ALL
)
SELECT benchmark, marker, alphabet, reads, classifier, sample, rank,
    unnest(['taxon_accuracy', 'taxon_detection', 'bray_curtis', 'richness_ratio', 'name_accuracy', 'unnamed_share'])
        AS metric,
    unnest([
        hits / found, hits / expected, round(distance, 12), found / expected,
        right_names / nullif(right_names + false_names, 0), round(unnamed, 12)
    ]) AS value
FROM tallied;
