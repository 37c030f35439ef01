-- One row per derived run and run that it was made from.
CREATE VIEW store.parents AS
SELECT run_id AS child_id, unnest(from_json(derived_from -> 'parents', '[{
    "benchmark": "VARCHAR", "reads": "VARCHAR", "alphabet": "VARCHAR", "classifier": "VARCHAR",
    "calls_checksum": "VARCHAR"
}]'), recursive := true)
FROM store.runs
WHERE json_valid(derived_from);
