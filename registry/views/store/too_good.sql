-- One row per active run and sign that it has seen the truth.
CREATE VIEW store.too_good AS
WITH active AS (SELECT run_id FROM store.runs WHERE status = 'active'),
-- The bits above `observed_ranks` are the ranks at which the query's reference lacks its taxon.
naming_unseen AS (
    SELECT run_id, count(*) AS queries
    FROM store.answers
    SEMI JOIN (FROM store.patterns WHERE (matched & named) >> observed_ranks > 0) USING (run_id, pattern_id)
    SEMI JOIN active USING (run_id)
    GROUP BY run_id
),
-- Each query once, at the rank where its taxon is first novel or else at the lowest.
lowest AS (
    SELECT run_id, setting,
        sum(queries) FILTER (truth = 'novel_here') AS novel,
        sum(queries) AS judged,
        sum(CASE WHEN correct THEN queries ELSE 0 END) AS right_calls,
        sum(CASE WHEN correct AND truth = 'novel_here' THEN queries ELSE 0 END) AS right_novel
    FROM store.tallies
    JOIN store.run_names USING (run_id)
    WHERE status = 'active' AND setting <> 'MP'
        AND (truth = 'novel_here' OR truth = 'observed' AND depth = rank_count - 1)
    GROUP BY ALL
)
SELECT run_id, 'names_unseen_taxa' AS flag,
    format('It gives {:,} queries the correct name of a taxon that the reference lacks.', queries) AS detail
FROM naming_unseen
UNION ALL
SELECT run_id, 'too_accurate',
    format('It finds {:,} of {:,} novel queries at the right rank, and is right on 99% of all.',
        max(right_novel)::BIGINT, max(novel)::BIGINT)
FROM lowest
WHERE novel >= 20 AND right_novel >= 0.99 * novel AND right_calls >= 0.99 * judged
GROUP BY run_id;
