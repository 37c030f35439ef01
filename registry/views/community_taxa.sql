-- One row per run on a mock community, sample, rank and taxon that was expected or found there under AR.
CREATE VIEW community_taxa AS
WITH stopping AS (
    SELECT benchmark_id, sample_no, depth, list(taxon_id) AS stops
    FROM store.expected_ranks
    WHERE name_depth < depth AND taxon_id = member_id
    GROUP BY ALL
),
samples AS (SELECT benchmark_id, sample_no, name AS sample FROM store.samples),
named_ranks AS (SELECT benchmark_id, depth AS name_depth, name AS named_to FROM store.ranks),
taxa AS (SELECT benchmark_id, taxon_id, name, lineage, in_reference FROM store.taxa)
SELECT benchmark, marker, alphabet, reads, classifier, sample, rank,
    coalesce(name, spelled) AS taxon, named_to,
    CASE
        WHEN expected AND found THEN 'found'
        WHEN expected THEN 'missed'
        WHEN name_depth < depth THEN 'unresolved'
        WHEN list_has_any(lineage, stops) THEN 'unconfirmed'
        ELSE 'false'
    END AS status,
    CASE WHEN name_depth >= 0 THEN coalesce(in_reference, false) END AS in_reference,
    CASE WHEN expected THEN expected_share ELSE 0 END AS expected_share,
    found_share, sequences, taxon_id
FROM store.mock_ranks
JOIN store.communities USING (run_id, depth)
JOIN samples USING (benchmark_id, sample_no)
LEFT JOIN named_ranks USING (benchmark_id, name_depth)
LEFT JOIN taxa USING (benchmark_id, taxon_id)
LEFT JOIN stopping USING (benchmark_id, sample_no, depth);
