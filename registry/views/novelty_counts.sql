-- One row per run, setting and rank. Novel here means novel at this rank or above it.
CREATE VIEW novelty_counts AS
SELECT benchmark, marker, alphabet, reads, classifier, setting, rank,
    sum(tallies.queries)::BIGINT AS queries,
    sum(if(truth IN ('novel_here', 'novel_above'), tallies.queries, 0))::BIGINT AS truly_novel,
    sum(if(call = 'novel', tallies.queries, 0))::BIGINT AS called_novel,
    sum(if(call = 'novel' AND truth IN ('novel_here', 'novel_above'), tallies.queries, 0))::BIGINT AS called_and_truly_novel
FROM store.board
JOIN store.tallies USING (run_id, depth)
WHERE truth <> 'unscored'
GROUP BY ALL;
