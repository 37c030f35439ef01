-- One row per taxon, with its parent's name and its lineage as text.
CREATE VIEW store.clades AS
WITH RECURSIVE clades AS (
    SELECT benchmark_id, taxon_id AS clade_id, name AS taxon, NULL::VARCHAR AS parent, name AS lineage
    FROM store.taxa
    WHERE depth = 0
    UNION ALL
    SELECT taxa.benchmark_id, taxon_id, name, clades.taxon, clades.lineage || ';' || name
    FROM clades
    JOIN store.taxa ON taxa.benchmark_id = clades.benchmark_id AND parent_id = clade_id
)
SELECT benchmark_id, clade_id, taxon, parent, lineage FROM clades;
