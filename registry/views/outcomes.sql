-- One row per run, setting, query and rank at which the query has a true name.
CREATE VIEW outcomes AS
SELECT benchmark, marker, alphabet, reads, classifier, setting, queries.id AS query_id, fold, query_group, weight, rank,
    truth, true_taxa.name AS true_taxon, call,
    CASE WHEN call = 'named' THEN coalesce(called_taxa.name, calls.name) END AS called_taxon,
    correct, confidence, identity, consensus,
    called_novel_rank, CASE WHEN truth <> 'observed' THEN true_novel_rank END AS true_novel_rank
FROM store.run_ranks
JOIN store.answers USING (run_id)
JOIN store.verdicts USING (run_id, pattern_id, depth)
JOIN store.queries USING (benchmark_id, query_no)
LEFT JOIN (SELECT benchmark_id, depth AS novel_depth, name AS called_novel_rank FROM store.ranks)
    USING (benchmark_id, novel_depth)
LEFT JOIN (SELECT benchmark_id, depth AS observed_ranks, name AS true_novel_rank FROM store.ranks)
    USING (benchmark_id, observed_ranks)
JOIN store.taxa AS lowest USING (benchmark_id, taxon_id)
JOIN store.taxa AS true_taxa
    ON true_taxa.benchmark_id = run_ranks.benchmark_id AND true_taxa.taxon_id = lowest.lineage[run_ranks.depth + 1]
LEFT JOIN store.calls
    ON calls.run_id = run_ranks.run_id AND calls.query_no = answers.query_no AND calls.depth = run_ranks.depth
LEFT JOIN store.taxa AS called_taxa
    ON called_taxa.benchmark_id = run_ranks.benchmark_id AND called_taxa.taxon_id = calls.taxon_id;
