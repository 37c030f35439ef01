-- One row per run, rank and setting that has places: its gaps to the other runs that name something.
-- `side` is 1 where the run is the pair's A, and -1 where it is B.
CREATE VIEW store.rivals AS
SELECT benchmark, alphabet, reads, setting, rank, CASE side WHEN 1 THEN a_id ELSE b_id END AS run_id,
    list({side: side, gap: gap}) AS rivals
FROM store.pairs, (VALUES (1), (-1)) AS sides (side)
WHERE both_name
GROUP BY ALL;
