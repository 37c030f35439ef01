-- One end of a share's interval: the bottom for a negative `reach`, the top for a positive one. It is worked out
-- on the scale of log odds, so that it stays between 0 and 1.
CREATE MACRO store.bound(share, reach) AS
CASE WHEN share IN (0, 1) THEN share ELSE share / (share + (1 - share) * exp(-reach / (share * (1 - share)))) END;
