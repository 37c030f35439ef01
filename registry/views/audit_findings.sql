-- One row per record or name of a reference that the audit flags, and kind of finding.
CREATE VIEW audit_findings AS
SELECT benchmark, finding, id, taxon, detail FROM store.name_findings
UNION ALL
SELECT benchmark, finding, id, taxon, detail FROM store.sequence_findings
UNION ALL
SELECT benchmarks.name, finding, id,
    CASE finding WHEN 'not-covered' THEN detail ELSE taxa.name END,
    CASE finding
        WHEN 'not-covered' THEN 'on the checklist, but not in the reference'
        WHEN 'imprecise-name' THEN 'its species is given as sp., cf., aff., a hybrid or the like'
        ELSE detail
    END
FROM store.findings
JOIN store.benchmarks USING (benchmark_id)
LEFT JOIN store.refs USING (benchmark_id, ref_no)
LEFT JOIN store.taxa USING (benchmark_id, taxon_id)
WHERE finding <> 'not-searched';
