-- One row per run, setting and rank. The board's own order is AR accuracy.
CREATE VIEW leaderboard AS
WITH scores AS (
    SELECT benchmark, marker, alphabet, reads, classifier, setting, rank,
        max(value) FILTER (metric = 'accuracy' AND partition = 'all') AS accuracy,
        max(low) FILTER (metric = 'accuracy' AND partition = 'all') AS low,
        max(high) FILTER (metric = 'accuracy' AND partition = 'all') AS high,
        max(value) FILTER (partition = 'observed_everywhere') AS observed_accuracy,
        max(value) FILTER (partition = 'novel_anywhere') AS novel_accuracy,
        -- Under FP and AR every query has a call.
        CASE WHEN setting = 'MP' THEN max(value) FILTER (metric = 'coverage') ELSE 1 END AS coverage,
        max(denominator) AS queries
    FROM intervals
    GROUP BY benchmark, marker, alphabet, reads, classifier, setting, rank
),
beaten AS (
    SELECT benchmark, alphabet, reads, classifier, setting, rank, count(*) AS better
    FROM differences
    WHERE difference < 0 AND significant
    GROUP BY ALL
)
SELECT benchmark, marker, alphabet, reads, setting, rank,
    CASE WHEN accuracy IS NULL THEN NULL ELSE 1 + coalesce(better, 0) END AS place,
    classifier, accuracy, low, high, observed_accuracy, novel_accuracy, coverage, queries,
    derived_from IS NOT NULL AS derived
FROM scores
JOIN runs USING (benchmark, marker, alphabet, reads, classifier)
LEFT JOIN beaten USING (benchmark, alphabet, reads, classifier, setting, rank);
