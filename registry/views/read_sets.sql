-- One row per read set.
CREATE VIEW read_sets AS
SELECT benchmarks.name AS benchmark, marker, alphabet, sets.reads, query_set,
    count(*) AS queries,
    median(length(sequence)) AS median_length,
    avg(in_reference::INTEGER) AS share_in_reference,
    avg((nearest_identity = 100)::INTEGER) AS share_identical,
    sets.parameters, sets.checksum
FROM store.read_sets AS sets
JOIN store.benchmarks USING (benchmark_id)
JOIN store.reads AS members USING (read_set_id)
GROUP BY ALL;
