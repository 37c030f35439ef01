-- One row per query and true taxon that it belongs to.
CREATE VIEW store.clade_members AS
SELECT benchmark_id, query_no, generate_subscripts(lineage, 1) - 1 AS clade_depth, unnest(lineage) AS clade_id
FROM store.queries
JOIN store.taxa USING (benchmark_id, taxon_id);
