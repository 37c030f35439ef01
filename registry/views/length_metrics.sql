-- One row per run on nucleotide reads of the main queries, setting, rank, partition and metric, on the queries that all those read sets have.
CREATE VIEW length_metrics AS
WITH members AS (
    SELECT benchmark_id, read_set_id, query_no, length(sequence) AS length
    FROM store.read_sets
    JOIN store.reads USING (read_set_id)
    WHERE alphabet = 'nt' AND query_set = 'main' AND sequence IS NOT NULL
        AND read_set_id IN (SELECT read_set_id FROM store.runs WHERE status = 'active')
),
marked AS (
    SELECT read_set_id, query_no, length, holders = read_sets AS shared, asked
    FROM members
    JOIN (SELECT benchmark_id, query_no, count(*) AS holders FROM members GROUP BY ALL) USING (benchmark_id, query_no)
    JOIN (
        SELECT benchmark_id, count(DISTINCT read_set_id) AS read_sets, count(DISTINCT query_no) AS asked
        FROM members
        GROUP BY ALL
    ) USING (benchmark_id)
),
lengths AS (
    SELECT read_set_id, median(length) AS median_length, any_value(asked) - count(*) AS queries_lost
    FROM marked
    GROUP BY ALL
),
-- Few queries are missing from any read set, so they are taken from the tallies, which is quicker than counting anew.
unshared AS (
    SELECT run_id, pattern_id, count(*) AS queries
    FROM marked
    JOIN store.runs USING (read_set_id)
    JOIN store.answers USING (run_id, query_no)
    WHERE NOT shared
    GROUP BY ALL
),
tallied AS (
    SELECT run_id, setting, depth, truth, call, correct, correct_above, queries FROM store.tallies
    UNION ALL
    SELECT run_id, setting, depth, truth, call, correct, correct_above, -queries
    FROM unshared
    JOIN store.verdicts USING (run_id, pattern_id)
)
SELECT benchmark, marker, alphabet, reads, median_length, classifier, setting, rank, partition, metric,
    sum(queries * terms.numerator)::BIGINT AS numerator,
    sum(queries * terms.denominator)::BIGINT AS denominator,
    sum(queries * terms.numerator) / nullif(sum(queries * terms.denominator), 0) AS value,
    queries_lost
FROM store.run_ranks
JOIN lengths USING (read_set_id)
JOIN tallied USING (run_id, depth)
JOIN store.metric_terms AS terms USING (setting, truth, call, correct, correct_above)
GROUP BY ALL;
