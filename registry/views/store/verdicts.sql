-- One row per run, pattern of calls, setting and rank. This is the rule for what is correct.
-- The masks have a bit per rank, with the top rank's lowest: x & -x is the highest rank in x.
CREATE VIEW store.verdicts AS
WITH thresholded AS (
    SELECT run_id, pattern_id, setting, named_ranks, observed_ranks, matched,
        CASE WHEN setting = 'FP' THEN named ELSE named & passed END AS kept_named,
        CASE WHEN setting = 'FP' THEN novel ELSE novel & passed END AS kept_novel,
        kept_named | kept_novel AS kept,
        -- FP and AR call the query novel from its highest missing call down.
        CASE WHEN setting = 'MP' THEN 0 ELSE -(~kept & (kept + 1)) END AS forced
    FROM store.patterns, (VALUES ('FP'), ('MP'), ('AR')) AS settings (setting)
),
judged AS (
    SELECT run_id, pattern_id, setting, named_ranks, observed_ranks,
        kept_named & ~forced AS named,
        kept_novel | forced AS novel,
        (1 << observed_ranks) - 1 AS observed,
        named & matched & observed AS right_names,
        -- Novel is right when it starts at the query's first novel rank, under names that are all right.
        right_names
            | CASE WHEN right_names = observed AND (novel & -novel) = observed + 1 THEN novel ELSE 0 END AS rights
    FROM thresholded
)
SELECT run_id, pattern_id, setting, depth,
    CASE
        WHEN depth >= named_ranks THEN 'unscored'
        WHEN observed_ranks = named_ranks THEN 'observed'
        WHEN depth < observed_ranks THEN 'novel_below'
        WHEN depth = observed_ranks THEN 'novel_here'
        ELSE 'novel_above'
    END AS truth,
    CASE WHEN (named >> depth) & 1 = 1 THEN 'named' WHEN (novel >> depth) & 1 = 1 THEN 'novel' ELSE 'none' END AS call,
    depth < named_ranks AND (rights >> depth) & 1 = 1 AS correct,
    depth = 0 OR (rights >> greatest(depth - 1, 0)) & 1 = 1 AS correct_above,
    -- The highest scored rank that is called novel.
    CASE WHEN novel & ((1 << named_ranks) - 1) <> 0 THEN bit_count((novel & -novel) - 1) END AS novel_depth
FROM judged
JOIN store.runs USING (run_id)
JOIN store.read_sets USING (read_set_id)
JOIN store.ranks USING (benchmark_id);
