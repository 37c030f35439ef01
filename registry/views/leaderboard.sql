-- One row per run, setting and rank. Order by position, which follows balanced accuracy.
CREATE VIEW leaderboard AS
SELECT * EXCLUDE (asked_share)
FROM store.leaderboards([0.5]);
