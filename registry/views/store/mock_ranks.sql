-- One row per active run on a mock community and rank: what store.run_ranks is for labelled queries.
CREATE VIEW store.mock_ranks AS
SELECT run_id, read_set_id, benchmark_id, benchmark, marker, alphabet, reads, classifier, depth, ranks.name AS rank
FROM store.run_names
JOIN store.ranks USING (benchmark_id)
WHERE status = 'active' AND design = 'mock';
