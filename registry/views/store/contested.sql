-- The rows of store.ordered, with each run's lead over its rivals and the reach of its interval.
CREATE MACRO store.contested(shares) AS TABLE
SELECT * EXCLUDE (rivals),
    [rival['side'] * store.significance(novel_weight, rival['gap']) FOR rival IN coalesce(rivals, [])] AS leads,
    store.corrected_margin(placed, effective_taxa) AS margin,
    store.margin(0.025, effective_taxa)
        * store.mixed_error(novel_weight, known.standard_error, novel.standard_error, covariance) AS reach
FROM store.ordered(shares)
LEFT JOIN store.rivals USING (benchmark, alphabet, reads, setting, rank, run_id);
