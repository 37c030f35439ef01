-- One row per active run, setting, rank and share of novel queries that is asked for: its accuracy at that mix.
-- A share of NULL is the benchmark's own mix, which is accuracy on all queries.
-- DuckDB 1.4 cannot read WITH in a stored macro, so the steps are macros of their own.
CREATE MACRO store.mixed(shares) AS TABLE
SELECT *,
    CASE WHEN novel_weight IS NULL THEN overall.value ELSE store.weigh(novel_weight, known.value, novel.value) END AS mix,
    -- The group with fewer taxa limits what can be said.
    CASE
        WHEN novel_weight IS NULL THEN overall.effective_taxa
        WHEN novel_weight = 0 THEN known.effective_taxa
        WHEN novel_weight = 1 THEN novel.effective_taxa
        ELSE least(known.effective_taxa, novel.effective_taxa)
    END AS effective_taxa
FROM (
    SELECT *,
        CASE
            WHEN known.too_small AND asked_share < 1 THEN 'known'
            WHEN novel.too_small AND asked_share > 0 THEN 'novel'
        END AS small_group,
        -- NULL to take all queries as they come.
        CASE WHEN small_group IS NULL THEN asked_share END AS novel_weight
    FROM store.run_ranks
    JOIN store.standings USING (run_id, depth)
    CROSS JOIN (SELECT unnest(shares::DOUBLE[]) AS asked_share)
);
