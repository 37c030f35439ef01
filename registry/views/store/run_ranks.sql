-- One row per active run and rank. Every public view of results starts here, so no other run shows.
-- A mock community's reads have no truth to be scored against: its runs are in store.mock_ranks.
CREATE VIEW store.run_ranks AS
SELECT run_id, read_set_id, benchmark_id, benchmark, marker, alphabet, reads, classifier, threshold, score,
    depth, ranks.name AS rank
FROM store.run_names
JOIN store.ranks USING (benchmark_id)
WHERE status = 'active' AND benchmark_id IN (SELECT benchmark_id FROM store.benchmarks WHERE design <> 'mock');
