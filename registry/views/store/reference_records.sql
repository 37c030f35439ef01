-- One row per reference, with its lowest taxon, and its nucleotides or else its amino acids.
CREATE VIEW store.reference_records AS
SELECT benchmarks.name AS benchmark, benchmark_id, ref_no, id, taxon_id, taxa.name AS taxon, lineage, alphabet, sequence
FROM store.refs
JOIN store.benchmarks USING (benchmark_id)
LEFT JOIN store.taxa USING (benchmark_id, taxon_id)
LEFT JOIN (SELECT benchmark_id, max(alphabet) AS alphabet FROM store.ref_sequences GROUP BY ALL) USING (benchmark_id)
LEFT JOIN store.ref_sequences USING (benchmark_id, alphabet, ref_no);
