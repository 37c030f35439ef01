-- One row per reference and alphabet, and one per query and read set.
CREATE VIEW sequences AS
WITH records AS (
    SELECT benchmark_id, 'reference' AS role, alphabet, id, taxon_id, sequence
    FROM store.refs
    LEFT JOIN store.ref_sequences USING (benchmark_id, ref_no)
    UNION ALL BY NAME
    SELECT benchmark_id, 'query' AS role, alphabet, read_sets.reads, id, taxon_id, sequence, fold, query_group, weight,
        CASE WHEN observed_ranks < named_ranks THEN observed_ranks END AS depth
    FROM store.read_sets
    JOIN store.reads AS members USING (read_set_id)
    JOIN store.queries USING (benchmark_id, query_no)
)
SELECT benchmarks.name AS benchmark, marker, role, alphabet, reads, id,
    array_to_string(names, ';') AS lineage, ranks.name AS first_novel_rank,
    fold, query_group, weight, length(sequence) AS length, sequence
FROM records
JOIN store.benchmarks USING (benchmark_id)
LEFT JOIN store.lineages USING (benchmark_id, taxon_id)
LEFT JOIN store.ranks USING (benchmark_id, depth);
