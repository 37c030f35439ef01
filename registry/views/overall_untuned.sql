-- One row per classifier and list of benchmarks left out: those that one classifier was tuned on, or that any was.
CREATE VIEW overall_untuned AS
FROM store.overall_standings
WHERE len(left_out) > 0;
