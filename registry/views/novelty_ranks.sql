-- One row per run, setting, true first novel rank and called first novel rank.
CREATE VIEW novelty_ranks AS
WITH firsts AS (
    SELECT benchmark, marker, alphabet, reads, classifier, setting, run_id, pattern_id,
        any_value(rank) FILTER (truth = 'novel_here') AS true_novel_rank,
        arg_min(rank, depth) FILTER (call = 'novel') AS called_novel_rank
    FROM store.run_ranks
    JOIN store.verdicts USING (run_id, depth)
    WHERE truth <> 'unscored'
    GROUP BY ALL
)
SELECT benchmark, marker, alphabet, reads, classifier, setting, true_novel_rank, called_novel_rank,
    count(*) AS queries
FROM firsts
JOIN store.answers USING (run_id, pattern_id)
GROUP BY ALL;
