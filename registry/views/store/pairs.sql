-- One row per rank, setting that has places, and pair of runs on one read set: A less B, and how that varies over
-- the resamples. Its standard error at any mix of known and novel queries follows from these.
CREATE VIEW store.pairs AS
SELECT benchmark, alphabet, reads, setting, rank, a.run_id AS a_id, b.run_id AS b_id,
    NOT (a.names_nothing OR b.names_nothing) AS both_name,
    {
        overall: a.overall.value - b.overall.value,
        known: a.known.value - b.known.value,
        novel: a.novel.value - b.novel.value,
        overall_error: list_distance(a.deviations, b.deviations),
        known_error: list_distance(a.known_deviations, b.known_deviations),
        novel_error: list_distance(a.novel_deviations, b.novel_deviations),
        covariance: a.covariance - list_inner_product(a.known_deviations, b.novel_deviations)
            + b.covariance - list_inner_product(b.known_deviations, a.novel_deviations)
    } AS gap
FROM store.contenders AS a
JOIN store.contenders AS b USING (benchmark, alphabet, reads, setting, rank)
WHERE a.run_id < b.run_id AND setting <> 'MP';
