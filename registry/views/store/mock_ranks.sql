-- One row per active run on a mock community and rank: what store.run_ranks is for labelled queries.
-- Below the lowest rank at which anything is expected, there is nothing to compare with.
CREATE VIEW store.mock_ranks AS
SELECT run_id, read_set_id, benchmark_id, benchmark, marker, alphabet, reads, classifier, depth, ranks.name AS rank
FROM store.run_names
JOIN store.ranks USING (benchmark_id)
JOIN (
    SELECT benchmark_id, max(depth) AS lowest FROM store.expected_taxa JOIN store.taxa USING (benchmark_id, taxon_id)
    GROUP BY ALL
) USING (benchmark_id)
WHERE status = 'active' AND depth <= lowest;
