-- One row per run on the leaderboards.
CREATE VIEW runs AS
SELECT * EXCLUDE (status, log, cleared)
FROM run_history
WHERE status = 'active';
