-- One row per run of any status, with the names that public views show.
CREATE VIEW store.run_names AS
SELECT runs.run_id, read_set_id, benchmark_id,
    benchmarks.name AS benchmark, benchmarks.marker, read_sets.alphabet, read_sets.reads,
    runs.classifier, runs.status, runs.threshold, runs.score, rank_count
FROM store.runs
JOIN store.read_sets USING (read_set_id)
JOIN store.benchmarks USING (benchmark_id)
JOIN (SELECT benchmark_id, count(*) AS rank_count FROM store.ranks GROUP BY ALL) USING (benchmark_id);
