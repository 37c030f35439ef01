-- The highest threshold, in hundredths, that a call passes. The nudge keeps 0.29 * 100 from falling short of 29.
CREATE MACRO store.step(strength) AS
floor(strength * 100 + 1e-10)::TINYINT;
