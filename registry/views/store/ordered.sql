-- The rows of store.mixed, in order. This is the rule for order, and for a rank that can be trusted.
CREATE MACRO store.ordered(shares) AS TABLE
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
FROM store.mixed(shares)
WINDOW in_order AS (
    PARTITION BY benchmark, alphabet, reads, setting, rank, asked_share
    ORDER BY names_nothing, round(CASE WHEN setting = 'MP' THEN right_names ELSE mix END, 12) DESC, wrong_names, classifier
);
