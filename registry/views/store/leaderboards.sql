-- One row per active run, setting, rank and share of novel queries that is asked for. This is the rule for places.
CREATE MACRO store.leaderboards(shares) AS TABLE
SELECT asked_share, benchmark, marker, alphabet, reads, setting, rank,
    CASE WHEN no_place IS NULL THEN 1 + len([1 FOR lead IN leads IF lead < -margin]) END AS place,
    classifier, overall.value AS accuracy, overall.low, overall.high,
    known.value AS observed_accuracy, novel.value AS novel_accuracy,
    CASE WHEN setting = 'MP' THEN overall.denominator / nullif(queries, 0) ELSE 1 END AS coverage,
    queries,
    run_id IN (SELECT run_id FROM store.runs WHERE derived_from IS NOT NULL) AS derived,
    position,
    CASE WHEN no_place IS NULL THEN placed - len([1 FOR lead IN leads IF lead > margin]) END AS worst_place,
    no_place,
    mix AS balanced_accuracy,
    CASE WHEN setting = 'MP' THEN NULL WHEN novel_weight IS NULL THEN overall.low
        ELSE store.clamp(0, bottom, 1) END AS balanced_low,
    CASE WHEN setting = 'MP' THEN NULL WHEN novel_weight IS NULL THEN overall.high
        ELSE store.clamp(0, top, 1) END AS balanced_high,
    coalesce(novel_weight, 1 - known_queries / nullif(queries, 0)) AS novel_share,
    small_group, known_queries, queries - known_queries AS novel_queries,
    right_names, wrong_names, rightly_unnamed, wrongly_unnamed, trusted, resampled_rank
FROM (
    SELECT *,
        store.bound(mix, -reach) - store.weigh(novel_weight, store.unanimous(known, 1), store.unanimous(novel, 1))
            AS bottom,
        store.bound(mix, reach) + store.weigh(novel_weight, store.unanimous(known, 0), store.unanimous(novel, 0)) AS top
    FROM store.contested(shares)
);
