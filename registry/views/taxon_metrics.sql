-- One row per run, setting, true taxon, and rank at or below that taxon's. Filter it: it is computed when asked.
CREATE VIEW taxon_metrics AS
WITH alike AS (
    -- Queries are added up before they are spread over ranks. The names are grouped by too, so that a filter
    -- on them spares the other runs.
    SELECT benchmark, alphabet, reads, classifier, benchmark_id, run_id, pattern_id, taxon_id, count(*) AS members
    FROM store.run_names
    JOIN store.answers USING (run_id)
    JOIN store.queries USING (benchmark_id, query_no)
    GROUP BY ALL
),
shared AS (
    SELECT benchmark, alphabet, reads, classifier, ranks.name AS taxon_rank, run_id, pattern_id,
        ranks.depth AS clade_depth, lineage[ranks.depth + 1] AS clade_id, sum(members)::BIGINT AS members
    FROM alike
    JOIN store.taxa USING (benchmark_id, taxon_id)
    JOIN store.ranks USING (benchmark_id)
    WHERE ranks.depth <= taxa.depth
    GROUP BY ALL
),
judged AS (
    SELECT run_id, setting, depth, rank, clade_id, members, truth, correct AS is_correct,
        benchmark, alphabet, reads, classifier, taxon_rank,
        truth IN ('observed', 'novel_below') AS is_observed, call = 'named' AS is_named, call <> 'none' AS is_made
    FROM shared
    JOIN store.verdicts USING (run_id, pattern_id)
    JOIN (SELECT run_id, depth, rank FROM store.run_ranks) USING (run_id, depth)
    WHERE truth <> 'unscored' AND clade_depth <= depth
),
counted AS (
    SELECT benchmark, alphabet, reads, classifier, setting, rank, taxon_rank, clade_id,
        sum(members)::BIGINT AS queries,
        sum(members * is_observed::INTEGER)::BIGINT AS observed,
        sum(members * is_made::INTEGER)::BIGINT AS calls,
        sum(members * is_named::INTEGER)::BIGINT AS named,
        sum(members * is_correct::INTEGER)::BIGINT AS correct,
        sum(members * (truth = 'novel_here' AND is_named)::INTEGER)::BIGINT AS overclassified,
        sum(members * (is_observed AND NOT is_named)::INTEGER)::BIGINT AS underclassified,
        sum(members * (is_observed AND is_named AND NOT is_correct)::INTEGER)::BIGINT AS misclassified,
        sum(members * (is_named AND is_correct)::INTEGER)::BIGINT AS named_correctly,
        sum(members * (truth = 'observed')::INTEGER)::BIGINT AS known_queries,
        sum(members * (truth = 'observed' AND is_correct)::INTEGER)::BIGINT AS known_correct
    FROM judged
    GROUP BY ALL
)
SELECT benchmark, marker, alphabet, reads, classifier, setting, rank, taxon_rank, taxon, parent, lineage,
    queries, observed, calls, named, correct, overclassified, underclassified, misclassified,
    correct / nullif(calls, 0) AS accuracy,
    named_correctly, known_queries, known_correct
FROM counted
JOIN (SELECT name AS benchmark, benchmark_id, marker FROM store.benchmarks) USING (benchmark)
JOIN store.clades USING (benchmark_id, clade_id);
