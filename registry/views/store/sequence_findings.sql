-- One row per fault in a reference's sequences that shows without a search.
CREATE VIEW store.sequence_findings AS
WITH records AS (
    SELECT benchmark, id, taxon_id, taxon, lineage, md5_number(sequence) AS digest, strlen(sequence) AS length,
        CASE WHEN regexp_matches(sequence, '^[ACGT]*$') THEN 0
            WHEN alphabet = 'nt' THEN strlen(translate(sequence, 'ACGT', ''))
            ELSE strlen(sequence) - strlen(translate(sequence, 'BJXZ', ''))
        END AS ambiguous
    FROM store.reference_records
    WHERE sequence IS NOT NULL
),
shared AS (
    SELECT benchmark, digest, list_sort(list(DISTINCT taxon)) AS names
    FROM records
    SEMI JOIN (SELECT benchmark, digest FROM records GROUP BY ALL HAVING min(taxon_id) < max(taxon_id)) USING (benchmark, digest)
    WHERE taxon_id IS NOT NULL AND length > 0
    GROUP BY benchmark, digest
    -- A lineage that only ends earlier is no other name.
    HAVING NOT list_has_all(arg_max(lineage, taxon_id), list(taxon_id))
),
usual AS (
    SELECT benchmark, median(length) AS middle, quantile_cont(length, 0.25) AS low, quantile_cont(length, 0.75) AS high
    FROM records
    GROUP BY ALL
)
SELECT benchmark, 'same-sequence' AS finding, id, taxon,
    'shared by ' || array_to_string(names[:4], ', ') || CASE WHEN len(names) > 4 THEN ' and ' || len(names) - 4 || ' more' ELSE '' END AS detail
FROM records
JOIN shared USING (benchmark, digest)
UNION ALL
SELECT benchmark, 'length', id, taxon, length || ' letters; the median is ' || middle::INTEGER
FROM records
JOIN usual USING (benchmark)
WHERE length < middle / 4
    OR (length NOT BETWEEN low - 3 * (high - low) AND high + 3 * (high - low) AND abs(length - middle) > middle / 5)
UNION ALL
SELECT benchmark, 'ambiguous', id, taxon, ambiguous || ' of ' || length || ' letters'
FROM records
WHERE ambiguous > length / 100;
