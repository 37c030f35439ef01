-- One row per fault in a reference's IDs and names.
CREATE VIEW store.name_findings AS
WITH taxa AS (
    SELECT benchmarks.name AS benchmark, children.name AS taxon, children.key, children.placeholder,
        ranks.name AS rank, parents.name AS parent
    FROM store.taxa AS children
    JOIN store.benchmarks USING (benchmark_id)
    JOIN store.ranks USING (benchmark_id, depth)
    LEFT JOIN store.taxa AS parents ON parents.benchmark_id = children.benchmark_id AND parents.taxon_id = children.parent_id
    WHERE children.in_reference
)
SELECT benchmark, 'repeated-id' AS finding, id, min(taxon) AS taxon,
    count(*) || ' records' || CASE WHEN min(taxon_id) < max(taxon_id) THEN ', with different lineages' ELSE '' END AS detail
FROM store.reference_records
GROUP BY benchmark, id
HAVING count(*) > 1
UNION ALL
SELECT benchmark, 'two-parents', NULL, min(taxon), rank || ' under ' || string_agg(parent, ' and ' ORDER BY parent)
FROM taxa
WHERE NOT placeholder
GROUP BY benchmark, rank, key
HAVING count(*) > 1
UNION ALL
SELECT benchmark, 'placeholder', NULL, taxon, CASE WHEN placeholder THEN 'fills a gap at ' ELSE 'stands in for a name at ' END || rank
FROM taxa
WHERE placeholder OR regexp_matches(key, '(^| )(incertae sedis|dummy|undef|x{2,})( |$)')
UNION ALL
SELECT benchmark, 'short-lineage', id, taxon, 'no name from ' || ranks.name || ' down'
FROM store.reference_records AS records
JOIN store.ranks ON ranks.benchmark_id = records.benchmark_id AND depth = coalesce(len(lineage), 0);
