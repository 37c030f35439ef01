-- One row per run on the board.
CREATE VIEW runs AS
SELECT * EXCLUDE (status, log)
FROM run_history
WHERE status = 'active';
