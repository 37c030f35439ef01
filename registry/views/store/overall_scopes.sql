-- One row per list of benchmarks to leave out, and benchmark that is left, with its weight there. The lists are: none,
-- those that each classifier was tuned on, and those that any was. So one author's word takes no view from the reader.
CREATE VIEW store.overall_scopes AS
WITH counted AS (
    SELECT benchmark, library, len(ranks) AS rank_count, private_truth FROM overall_benchmarks WHERE weight > 0
),
scopes AS (
    SELECT []::VARCHAR[] AS left_out
    UNION
    SELECT list_sort(list(DISTINCT benchmark))
    FROM counted JOIN store.tuned USING (library)
    GROUP BY ROLLUP (classifier)
    HAVING count(*) > 0
)
SELECT left_out, counted.*,
    1 / count(*) OVER (PARTITION BY left_out, library) / count(DISTINCT library) OVER (PARTITION BY left_out) AS weight
FROM scopes, counted
WHERE NOT list_contains(left_out, benchmark);
