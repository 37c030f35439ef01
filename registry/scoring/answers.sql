-- One row per run and query of its read set, whether or not the file had that query.
CREATE TEMPORARY TABLE new_answers AS
WITH truth AS (
    SELECT runs.run_id, runs.threshold, runs.score, runs.rank_count, queries.query_no,
        queries.named_ranks, queries.observed_ranks, taxa.lineage
    FROM store.run_names AS runs
    JOIN store.reads USING (read_set_id)
    JOIN store.queries USING (benchmark_id, query_no)
    LEFT JOIN store.taxa USING (benchmark_id, taxon_id)
    WHERE runs.run_id BETWEEN $first AND $last
),
bits AS (
    SELECT run_id, query_no,
        bit_or(1 << depth::INTEGER) FILTER (NOT novel) AS named,
        bit_or(1 << depth::INTEGER) FILTER (novel) AS novel,
        bit_or(1 << depth::INTEGER) FILTER (store.strength(score, confidence, identity, consensus) >= coalesce(threshold, 0)) AS passed,
        bit_or(1 << depth::INTEGER) FILTER (taxon_id = lineage[depth + 1]) AS matched,
        store.step(min(store.strength(score, confidence, identity, consensus))) AS weakest_step,
        count(*) AS calls
    FROM store.calls
    JOIN truth USING (run_id, query_no)
    WHERE calls.run_id BETWEEN $first AND $last
    GROUP BY run_id, query_no
)
SELECT run_id, query_no, named_ranks, observed_ranks,
    coalesce(named, 0) AS named,
    coalesce(novel, 0) AS novel,
    coalesce(passed, 0) AS passed,
    coalesce(matched, 0) AS matched,
    if(calls = rank_count, weakest_step, -1) AS weakest_step
FROM truth
LEFT JOIN bits USING (run_id, query_no);

INSERT INTO store.patterns BY NAME
SELECT run_id, named_ranks, observed_ranks, named, novel, passed, matched,
    row_number() OVER (
        PARTITION BY run_id ORDER BY named_ranks, observed_ranks, named, novel, passed, matched
    ) AS pattern_id
FROM (SELECT DISTINCT run_id, named_ranks, observed_ranks, named, novel, passed, matched FROM new_answers)
ORDER BY run_id, pattern_id;

INSERT INTO store.answers BY NAME
SELECT run_id, query_no, pattern_id, weakest_step
FROM new_answers
JOIN store.patterns USING (run_id, named_ranks, observed_ranks, named, novel, passed, matched)
WHERE patterns.run_id BETWEEN $first AND $last
ORDER BY run_id, query_no;

DROP TABLE new_answers;
