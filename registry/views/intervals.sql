-- One row per run, setting, rank and partition for accuracy, and for MP coverage, with a 95% interval.
CREATE VIEW intervals AS
WITH estimates AS (
    SELECT benchmark, marker, alphabet, reads, classifier, setting, rank, partition, metric,
        numerator, denominator, standard_error, taxa,
        numerator / nullif(denominator, 0) AS value,
        -- On the scale of log odds, so that the interval stays between 0 and 1.
        exp(least(store.margin(0.025, effective_taxa) * standard_error / nullif(value * (1 - value), 0), 50)) AS odds,
        -- A bootstrap sees no spread when all are right or all are wrong. The exact bound over taxa stands in.
        pow(0.025, 1 / nullif(taxa, 0)) AS unanimous,
        effective_taxa >= 3 AS enough
    FROM store.board
    JOIN store.spreads USING (run_id, depth)
)
SELECT benchmark, marker, alphabet, reads, classifier, setting, rank, partition, metric,
    numerator, denominator, value,
    CASE WHEN value = 1 THEN unanimous WHEN value = 0 THEN 0
        WHEN enough THEN value / (value + (1 - value) * odds) END AS low,
    CASE WHEN value = 1 THEN 1 WHEN value = 0 THEN 1 - unanimous
        WHEN enough THEN value / (value + (1 - value) / odds) END AS high,
    CASE WHEN enough THEN standard_error END AS standard_error,
    taxa
FROM estimates;
