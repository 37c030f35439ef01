-- One row per taxon, with the names from the top rank down to it.
CREATE VIEW store.lineages AS
SELECT members.benchmark_id, members.taxon_id, list(ancestors.name ORDER BY ancestors.depth) AS names
FROM (SELECT benchmark_id, taxon_id, unnest(lineage) AS ancestor_id FROM store.taxa) AS members
JOIN store.taxa AS ancestors ON ancestors.benchmark_id = members.benchmark_id AND ancestors.taxon_id = ancestor_id
GROUP BY ALL;
