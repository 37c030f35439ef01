-- One row per run ever stored: active, withdrawn, replaced or failed.
CREATE VIEW run_history AS
SELECT benchmark, marker, alphabet, reads, own.classifier, own.status, tool, version, category,
    own.threshold, own.score, parameters, outside_taxonomy, outside_information, arrived_cut, derived_from,
    queries_matched, queries_left_out, names_not_in_reference, calls_not_in_reference, calls_renamed,
    file, format, file_checksum, benchmark_checksum, details, log, submitted_at
FROM store.runs AS own
JOIN store.run_names USING (run_id)
JOIN store.classifiers ON classifiers.name = own.classifier;
