-- One row per classifier, whether it has runs or only traces.
CREATE VIEW classifiers AS
WITH declared AS (
    SELECT classifier AS name, true AS has_runs,
        arg_max(description, run_id) AS description,
        string_agg(DISTINCT outside_information, '; ' ORDER BY outside_information) AS outside_information
    FROM store.runs
    WHERE status = 'active'
    GROUP BY classifier
)
SELECT name AS classifier, tool, version, category,
    coalesce(declared.description, classifiers.description) AS description, citation, url, language, can_say_novel,
    CASE WHEN has_runs THEN declared.outside_information ELSE classifiers.outside_information END
        AS outside_information,
    arrival
FROM store.classifiers
LEFT JOIN declared USING (name);
