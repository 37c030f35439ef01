-- One row per active run, setting and rank, with its resamples.
CREATE VIEW store.contenders AS
SELECT run_id, benchmark, marker, alphabet, reads, classifier, setting, rank,
    names_nothing, overall, known, novel, covariance, deviations, known_deviations, novel_deviations
FROM store.run_ranks
JOIN store.standings USING (run_id, depth)
JOIN store.resamples USING (run_id, setting, depth);
