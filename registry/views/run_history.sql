-- One row per run ever stored: active, withdrawn, replaced or failed.
CREATE VIEW run_history AS
WITH origins AS (
    SELECT run_parents.run_id, list(classifier ORDER BY step) AS parents
    FROM store.run_parents
    JOIN store.runs ON runs.run_id = parent_id
    GROUP BY run_parents.run_id
)
SELECT benchmark, marker, alphabet, reads, runs.classifier, runs.status, tool, version, category,
    runs.threshold, runs.score, parameters, outside_taxonomy, outside_information, arrived_cut, derived_from,
    queries_matched, queries_left_out, names_not_in_reference, calls_not_in_reference, calls_renamed,
    file, format, file_checksum, benchmark_checksum, details, log, submitted_at, parents, description, cleared
FROM store.runs
JOIN store.run_names USING (run_id)
LEFT JOIN origins USING (run_id);
