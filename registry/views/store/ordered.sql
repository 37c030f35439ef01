-- One row per active run, setting, rank and share of novel queries that is asked for. This is the rule for order.
-- A share of NULL is the benchmark's own mix, which is accuracy on all queries. It comes out as -1, so that it joins.
CREATE MACRO store.ordered(shares) AS TABLE
WITH asked AS (
    SELECT *,
        CASE
            WHEN asked_share = -1 THEN NULL
            WHEN known.too_small AND asked_share < 1 THEN 'known'
            WHEN novel.too_small AND asked_share > 0 THEN 'novel'
        END AS small_group,
        -- NULL to take all queries as they come.
        CASE WHEN small_group IS NULL THEN nullif(asked_share, -1) END AS novel_weight
    FROM store.board
    JOIN store.standings USING (run_id, depth)
    CROSS JOIN (SELECT coalesce(unnest(shares::DOUBLE[]), -1) AS asked_share)
),
mixed AS (
    SELECT *,
        if(novel_weight IS NULL, overall.value, store.weigh(novel_weight, known.value, novel.value)) AS mix,
        -- The group with fewer taxa limits what can be said.
        CASE
            WHEN novel_weight IS NULL THEN overall.effective_taxa
            WHEN novel_weight = 0 THEN known.effective_taxa
            WHEN novel_weight = 1 THEN novel.effective_taxa
            ELSE least(known.effective_taxa, novel.effective_taxa)
        END AS effective_taxa,
        coalesce(right_names + wrong_names, 0) AS named,
        -- A token few names do not buy a place for a run that scores by its silence.
        named = 0 OR (named * queries < 0.1 * known_queries AND named < rightly_unnamed) AS names_nothing
    FROM asked
)
SELECT *,
    CASE
        WHEN setting = 'MP' THEN 'MP'
        WHEN names_nothing THEN 'names nothing'
        WHEN effective_taxa < 3 THEN 'too few taxa'
    END AS no_place,
    count(*) FILTER (NOT names_nothing) OVER (in_order ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)
        AS placed,
    row_number() OVER in_order AS position,
    first(NOT names_nothing AND right_names >= wrong_names + wrongly_unnamed) OVER in_order AS trusted
FROM mixed
WINDOW in_order AS (
    PARTITION BY benchmark, alphabet, reads, setting, rank, asked_share
    ORDER BY names_nothing, round(if(setting = 'MP', right_names, mix), 12) DESC, wrong_names, classifier
);
