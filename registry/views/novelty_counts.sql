-- One row per run, setting and rank. Novel here means novel at this rank or above it.
CREATE VIEW novelty_counts AS
SELECT benchmark, marker, alphabet, reads, classifier, setting, rank,
    sum(tallies.queries)::BIGINT AS queries,
    sum(CASE WHEN truth IN ('novel_here', 'novel_above') THEN tallies.queries ELSE 0 END)::BIGINT AS truly_novel,
    sum(CASE WHEN call = 'novel' THEN tallies.queries ELSE 0 END)::BIGINT AS called_novel,
    sum(CASE WHEN call = 'novel' AND truth IN ('novel_here', 'novel_above') THEN tallies.queries ELSE 0 END)::BIGINT
        AS called_and_truly_novel
FROM store.run_ranks
JOIN store.tallies USING (run_id, depth)
WHERE truth <> 'unscored'
GROUP BY ALL;
