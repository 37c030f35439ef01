-- One row per run, setting, rank, true taxon and wrong name given to it.
CREATE VIEW confusions AS
WITH counted AS (
    SELECT run_ranks.benchmark_id, benchmark, marker, alphabet, reads, classifier, setting, rank,
        lowest.lineage[run_ranks.depth + 1] AS clade_id,
        coalesce(called.name, calls.name) AS called_taxon,
        truth IN ('observed', 'novel_below') AS in_reference,
        count(*) AS queries
    FROM store.run_ranks
    JOIN store.answers USING (run_id)
    JOIN store.verdicts USING (run_id, pattern_id, depth)
    JOIN store.queries USING (benchmark_id, query_no)
    JOIN store.taxa AS lowest USING (benchmark_id, taxon_id)
    LEFT JOIN store.calls
        ON calls.run_id = run_ranks.run_id AND calls.query_no = answers.query_no AND calls.depth = run_ranks.depth
    LEFT JOIN store.taxa AS called ON called.benchmark_id = run_ranks.benchmark_id AND called.taxon_id = calls.taxon_id
    WHERE call = 'named' AND NOT correct AND truth <> 'unscored'
    GROUP BY ALL
)
SELECT benchmark, marker, alphabet, reads, classifier, setting, rank, taxon AS true_taxon, called_taxon,
    in_reference, queries, lineage
FROM counted
JOIN store.clades USING (benchmark_id, clade_id);
