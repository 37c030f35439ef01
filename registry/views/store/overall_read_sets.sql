-- One row per benchmark, with the read set and the ranks that stand for it overall.
CREATE VIEW store.overall_read_sets AS
WITH firsts AS (
    SELECT benchmark_id, read_set_id, reads, alphabet
    FROM store.read_sets
    QUALIFY row_number() OVER (PARTITION BY benchmark_id ORDER BY alphabet DESC, reads <> 'full', read_set_id) = 1
),
named AS (
    SELECT read_set_id, depth, name, count(*) AS queries
    FROM firsts
    JOIN store.reads AS members USING (read_set_id)
    JOIN store.queries USING (benchmark_id, query_no)
    JOIN store.ranks USING (benchmark_id)
    WHERE depth < named_ranks
    GROUP BY ALL
)
SELECT benchmark_id, read_set_id, reads, alphabet,
    -- A site withholds a private benchmark's results on under five queries, so no mean may hold them.
    (list(named.name ORDER BY depth) FILTER (queries >= CASE WHEN private_truth THEN 5 ELSE 1 END))[-3:] AS ranks
FROM firsts
JOIN store.benchmarks USING (benchmark_id)
LEFT JOIN named USING (read_set_id)
GROUP BY ALL;
