-- One row per sample of a mock community and taxon that was put into it.
CREATE VIEW mock_taxa AS
SELECT benchmarks.name AS benchmark, marker, samples.name AS sample, taxa.name AS taxon, ranks.name AS named_to,
    array_to_string(names, ';') AS lineage, in_reference, share AS expected_share
FROM store.expected_taxa
JOIN store.benchmarks USING (benchmark_id)
JOIN store.samples USING (benchmark_id, sample_no)
JOIN store.taxa USING (benchmark_id, taxon_id)
JOIN store.ranks USING (benchmark_id, depth)
JOIN store.lineages USING (benchmark_id, taxon_id);
