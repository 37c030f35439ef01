-- One row per active run and reason to look at it twice. A flag changes no score.
CREATE VIEW run_flags AS
SELECT benchmark, marker, alphabet, reads, classifier, flag, detail
FROM (
    FROM store.too_good
    UNION ALL BY NAME
    FROM store.copies
    UNION ALL BY NAME
    SELECT run_id, 'outdated_tool' AS flag, details ->> 'caveat' AS detail
    FROM store.runs
    WHERE status = 'active' AND detail IS NOT NULL
)
JOIN store.run_names USING (run_id)
UNION ALL BY NAME
FROM store.odd_traces;
