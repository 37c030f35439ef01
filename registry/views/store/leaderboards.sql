-- One row per active run, setting, rank and share of novel queries that is asked for. This is the rule for places.
CREATE MACRO store.leaderboards(shares) AS TABLE
WITH entries AS (
    SELECT *,
        store.corrected_margin(placed, effective_taxa) AS margin,
        store.margin(0.025, effective_taxa)
            * store.mixed_error(novel_weight, known.standard_error, novel.standard_error, covariance) AS reach
    FROM store.ordered(shares)
),
contenders AS (
    SELECT setting, rank, asked_share, run_id, novel_weight, mix, margin
    FROM entries
    WHERE no_place IS NULL
),
gaps AS (
    SELECT pairs.benchmark, pairs.alphabet, pairs.reads, pairs.setting, pairs.rank, a.asked_share,
        unnest([a_id, b_id]) AS run_id, unnest([a.mix > b.mix, a.mix < b.mix]) AS won
    FROM store.pairs
    JOIN contenders AS a ON (a.run_id = a_id AND a.setting = pairs.setting AND a.rank = pairs.rank)
    JOIN contenders AS b ON (b.run_id = b_id AND b.setting = pairs.setting AND b.rank = pairs.rank)
    WHERE a.asked_share = b.asked_share AND abs(a.mix - b.mix)
        > 1e-12 + a.margin * store.pair_error(a.novel_weight, overall_error, known_error, novel_error, pair_covariance)
),
records AS (
    SELECT benchmark, alphabet, reads, setting, rank, asked_share, run_id,
        count(*) FILTER (won) AS wins, count(*) FILTER (NOT won) AS losses
    FROM gaps
    GROUP BY ALL
),
bounded AS (
    -- A group that is all right or all wrong has no spread, so its exact bound is added.
    SELECT *,
        store.bound(mix, -reach)
            - store.weigh(novel_weight, if(known.value = 1, 1 - known.low, 0), if(novel.value = 1, 1 - novel.low, 0))
            AS bottom,
        store.bound(mix, reach)
            + store.weigh(novel_weight, if(known.value = 0, known.high, 0), if(novel.value = 0, novel.high, 0)) AS top
    FROM entries
)
SELECT nullif(asked_share, -1) AS asked_share, benchmark, marker, alphabet, reads, setting, rank,
    CASE WHEN no_place IS NULL THEN 1 + coalesce(losses, 0) END AS place,
    classifier, overall.value AS accuracy, overall.low, overall.high,
    known.value AS observed_accuracy, novel.value AS novel_accuracy,
    CASE WHEN setting = 'MP' THEN overall.denominator / nullif(queries, 0) ELSE 1 END AS coverage,
    queries,
    run_id IN (SELECT run_id FROM store.runs WHERE derived_from IS NOT NULL) AS derived,
    position,
    CASE WHEN no_place IS NULL THEN placed - coalesce(wins, 0) END AS worst_place,
    no_place,
    mix AS balanced_accuracy,
    CASE WHEN setting = 'MP' THEN NULL WHEN novel_weight IS NULL THEN overall.low
        ELSE store.clamp(0, bottom, 1) END AS balanced_low,
    CASE WHEN setting = 'MP' THEN NULL WHEN novel_weight IS NULL THEN overall.high
        ELSE store.clamp(0, top, 1) END AS balanced_high,
    coalesce(novel_weight, 1 - known_queries / nullif(queries, 0)) AS novel_share,
    small_group, known_queries, queries - known_queries AS novel_queries,
    right_names, wrong_names, rightly_unnamed, wrongly_unnamed, trusted, resampled_rank
FROM bounded
LEFT JOIN records USING (benchmark, alphabet, reads, setting, rank, asked_share, run_id)
JOIN (SELECT benchmark_id, depth AS unit_depth, name AS resampled_rank FROM store.ranks) USING (benchmark_id, unit_depth);
