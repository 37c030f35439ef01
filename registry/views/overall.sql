-- One row per classifier, over the benchmarks that count. Order by position, which follows the score.
CREATE VIEW overall AS
SELECT * EXCLUDE (left_out)
FROM store.overall_standings
WHERE len(left_out) = 0;
