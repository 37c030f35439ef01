-- One row per benchmark whose reference has been through `taxbench audit`, or was split with a checklist.
CREATE VIEW audits AS
SELECT name AS benchmark, checklist_species, checklist_covered
FROM store.audits
JOIN store.benchmarks USING (benchmark_id);
