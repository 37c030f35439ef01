-- The view `leaderboard` at any share of novel queries from 0 to 1, or at the benchmark's own for NULL.
CREATE MACRO leaderboard_at(share) AS TABLE
SELECT * EXCLUDE (asked_share)
FROM store.leaderboards([
    CASE WHEN share NOT BETWEEN 0 AND 1 THEN error('The novel share must be from 0 to 1, or NULL.') ELSE share END
]);
