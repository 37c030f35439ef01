-- One row per note on a benchmark: where it departs from its paper, or why a classifier has no run.
CREATE VIEW benchmark_notes AS
SELECT name AS benchmark, reads, alphabet, classifier, note
FROM store.notes
JOIN store.benchmarks USING (benchmark_id)
ORDER BY benchmark, note_no;
