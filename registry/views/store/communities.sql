-- One row per run on a mock, sample, rank and taxon that was expected or found there under AR.
-- A lineage with no name at the rank is a taxon of its own, known by its last name: `name_depth` is -1 if it has none.
CREATE VIEW store.communities AS
WITH called AS (
    SELECT run_id, query_no, depth,
        struct_pack(name_depth := depth::INTEGER, taxon_id, spelled := replace(calls.name, '_', ' ')) AS taxon
    FROM store.mock_ranks
    JOIN store.calls USING (run_id, depth)
    JOIN store.answers USING (run_id, query_no)
    JOIN store.verdicts USING (run_id, pattern_id, depth)
    ANTI JOIN (SELECT benchmark_id, taxon_id FROM store.taxa WHERE placeholder) USING (benchmark_id, taxon_id)
    WHERE setting = 'AR' AND call = 'named'
),
last_names AS (
    SELECT run_id, benchmark_id, ranks.depth, reads.query_no, arg_max(taxon, called.depth) AS taxon
    FROM store.mock_ranks AS ranks
    JOIN store.reads USING (read_set_id)
    LEFT JOIN (SELECT run_id AS called_in, * EXCLUDE (run_id) FROM called) AS called
        ON called_in = run_id AND called.query_no = reads.query_no AND called.depth <= ranks.depth
    GROUP BY ALL
),
found AS (
    SELECT run_id, sample_no, depth, coalesce(taxon.name_depth, -1) AS name_depth, taxon.taxon_id,
        min(taxon.spelled) AS spelled, count(*) AS sequences,
        sum(count) / sum(sum(count)) OVER (PARTITION BY run_id, sample_no, depth) AS share
    FROM last_names
    JOIN store.sample_counts USING (benchmark_id, query_no)
    GROUP BY run_id, sample_no, depth, taxon.name_depth, taxon.taxon_id, lower(taxon.spelled)
),
expected AS (
    SELECT run_id, sample_no, depth, name_depth, taxon_id, fsum(share) AS share
    FROM store.mock_ranks
    JOIN store.expected_ranks USING (benchmark_id, depth)
    -- A sample without reads says nothing of a classifier.
    SEMI JOIN found USING (run_id, sample_no)
    GROUP BY ALL
)
SELECT run_id, sample_no, depth, name_depth, taxon_id, spelled,
    bool_or(is_expected) AS expected, bool_or(NOT is_expected) AS found,
    sum(share) FILTER (is_expected) AS expected_share,
    coalesce(sum(share) FILTER (NOT is_expected), 0) AS found_share,
    coalesce(sum(sequences), 0)::BIGINT AS sequences
FROM (SELECT *, false AS is_expected FROM found UNION ALL BY NAME SELECT *, true AS is_expected FROM expected)
GROUP BY run_id, sample_no, depth, name_depth, taxon_id, spelled;
