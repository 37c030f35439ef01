-- One row per run, setting, true taxon, and rank at or below that taxon's. Filter it: it is computed when asked.
CREATE VIEW taxon_metrics AS
WITH counted AS (
    SELECT benchmark_id, benchmark, marker, alphabet, reads, classifier, setting, rank,
        clades.name AS taxon_rank, clade_id,
        count(*) AS queries,
        count(*) FILTER (truth IN ('observed', 'novel_below')) AS observed,
        count(*) FILTER (call <> 'none') AS calls,
        count(*) FILTER (call = 'named') AS named,
        count(*) FILTER (verdicts.correct) AS correct,
        count(*) FILTER (truth = 'novel_here' AND call = 'named') AS overclassified,
        count(*) FILTER (truth IN ('observed', 'novel_below') AND call <> 'named') AS underclassified,
        count(*) FILTER (truth IN ('observed', 'novel_below') AND call = 'named' AND NOT verdicts.correct)
            AS misclassified
    FROM store.board
    JOIN store.answers USING (run_id)
    JOIN store.verdicts USING (run_id, pattern_id, depth)
    JOIN store.clade_members USING (benchmark_id, query_no)
    JOIN (SELECT benchmark_id, depth AS clade_depth, name FROM store.ranks) AS clades USING (benchmark_id, clade_depth)
    WHERE truth <> 'unscored' AND clade_depth <= depth
    GROUP BY ALL
)
SELECT benchmark, marker, alphabet, reads, classifier, setting, rank, taxon_rank,
    taxa.name AS taxon, parents.name AS parent, array_to_string(names, ';') AS lineage,
    queries, observed, calls, named, correct, overclassified, underclassified, misclassified,
    correct / nullif(calls, 0) AS accuracy
FROM counted
JOIN store.taxa ON taxa.benchmark_id = counted.benchmark_id AND taxa.taxon_id = clade_id
JOIN store.lineages ON lineages.benchmark_id = taxa.benchmark_id AND lineages.taxon_id = taxa.taxon_id
LEFT JOIN store.taxa AS parents ON parents.benchmark_id = taxa.benchmark_id AND parents.taxon_id = taxa.parent_id;
