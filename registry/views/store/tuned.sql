-- One row per classifier and library that its defaults were chosen on, as the suite or any of its runs says.
CREATE VIEW store.tuned AS
WITH RECURSIVE sources AS ( -- A run that was made from others is as tuned as they are.
    SELECT classifier, run_id FROM store.runs WHERE status IN ('active', 'failed')
    UNION
    SELECT classifier, parent_id FROM sources JOIN store.run_parents USING (run_id)
)
SELECT DISTINCT sources.classifier, library
FROM sources
JOIN store.runs USING (run_id), store.benchmarks
JOIN overall_benchmarks ON benchmark = name
WHERE list_contains((details ->> '$.tuned_on[*]') || [details ->> '$.tuned_on'], name)
    -- The recipe `blast` also gives `blast-lca` and `blast (evalue=1)`.
    OR len([
        1 FOR recipe IN benchmarks.parameters ->> '$.suite.tuned[*]'
        IF recipe = (details ->> '$.recipe') OR starts_with(runs.classifier || ' ', recipe || ' ')
            OR starts_with(runs.classifier, recipe || '-')
    ]) > 0;
