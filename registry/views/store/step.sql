-- The highest threshold, in hundredths, that a call passes. A call with no score passes them all.
-- Scores have nine decimals at most; the nudge keeps 0.29 * 100 from falling short of 29.
CREATE MACRO store.step(score, confidence, identity) AS
floor(coalesce(if(score = 'identity', identity, confidence * 100), 100) + 1e-8)::TINYINT;
