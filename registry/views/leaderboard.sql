-- One row per run, setting and rank. The board's own order is AR accuracy.
CREATE VIEW leaderboard AS
WITH scores AS (
    SELECT benchmark, marker, alphabet, reads, classifier, setting, rank,
        max(value) FILTER (metric = 'accuracy' AND partition = 'all') AS accuracy,
        max(value) FILTER (metric = 'accuracy' AND partition = 'observed_everywhere') AS observed_accuracy,
        max(value) FILTER (metric = 'accuracy' AND partition = 'novel_anywhere') AS novel_accuracy,
        -- Under FP and AR every query has a call.
        if(setting = 'MP', max(value) FILTER (metric = 'coverage' AND partition = 'all'), 1) AS coverage,
        max(denominator) FILTER (partition = 'all') AS queries
    FROM metrics
    WHERE metric IN ('accuracy', 'coverage')
    GROUP BY benchmark, marker, alphabet, reads, classifier, setting, rank
)
SELECT benchmark, marker, alphabet, reads, setting, rank,
    rank() OVER (PARTITION BY benchmark, alphabet, reads, setting, rank ORDER BY accuracy DESC NULLS LAST) AS place,
    classifier, accuracy, observed_accuracy, novel_accuracy, coverage, queries
FROM scores;
