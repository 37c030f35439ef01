-- One row per taxon that was put into a sample and rank, with the last name that it has down to that rank.
CREATE VIEW store.expected_ranks AS
WITH members AS (
    SELECT benchmark_id, sample_no, taxon_id AS member_id, share, unnest(lineage) AS taxon_id
    FROM store.expected_taxa
    JOIN store.taxa USING (benchmark_id, taxon_id)
)
SELECT benchmark_id, sample_no, member_id, share, ranks.depth,
    coalesce(max(taxa.depth) FILTER (NOT placeholder), -1) AS name_depth,
    max(taxon_id) FILTER (NOT placeholder) AS taxon_id
FROM members
JOIN store.taxa USING (benchmark_id, taxon_id)
JOIN store.ranks USING (benchmark_id)
WHERE taxa.depth <= ranks.depth
GROUP BY benchmark_id, sample_no, member_id, share, ranks.depth;
