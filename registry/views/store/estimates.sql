-- One row per stored spread, with its value and 95% interval.
CREATE VIEW store.estimates AS
WITH shares AS (
    SELECT *,
        numerator / nullif(denominator, 0) AS value,
        store.margin(0.025, effective_taxa) * standard_error AS reach,
        -- A bootstrap sees no spread when all are right or all are wrong. The exact bound over taxa stands in.
        pow(0.025, 1 / nullif(taxa, 0)) AS unanimous
    FROM store.spreads
)
SELECT * EXCLUDE (reach, unanimous),
    CASE WHEN value = 1 THEN unanimous ELSE store.bound(value, -reach) END AS low,
    CASE WHEN value = 0 THEN 1 - unanimous ELSE store.bound(value, reach) END AS high
FROM shares;
