-- One row per benchmark and kind of finding.
CREATE VIEW audit_summary AS
WITH kinds (finding, needs, meaning) AS (VALUES
    ('ambiguous', 'sequences', 'Records with more than 1% ambiguous letters'),
    ('imprecise-name', 'audit', 'Records named sp., cf., aff., a hybrid or the like'),
    ('length', 'sequences', 'Records far from the usual length'),
    ('mislabel', 'sequences audit', 'Records whose nearest neighbours all lie in another family'),
    ('not-covered', 'checklist', 'Species of the checklist that have no record'),
    ('off-target', 'sequences audit', 'Records that are like no other'),
    ('placeholder', '', 'Taxa that stand in for a missing name'),
    ('repeated-id', '', 'IDs that several records have'),
    ('same-sequence', 'sequences', 'Records whose sequence is also under another name'),
    ('short-lineage', '', 'Records with no name at the lowest rank'),
    ('spelling', '', 'Names whose upper- and lower-case spellings were merged on reading'),
    ('two-parents', '', 'Names under more than one parent')
),
searched AS (
    SELECT benchmark_id FROM store.audits
    EXCEPT
    SELECT benchmark_id FROM store.findings WHERE finding = 'not-searched'
),
given AS (
    SELECT name AS benchmark, [
        '',
        CASE WHEN benchmark_id IN (SELECT benchmark_id FROM store.ref_sequences) THEN 'sequences' ELSE '' END,
        CASE WHEN benchmark_id IN (FROM searched) THEN 'audit' ELSE '' END,
        CASE WHEN benchmark_id IN (SELECT benchmark_id FROM store.audits WHERE checklist_species > 0) THEN 'checklist' ELSE '' END
    ] AS has
    FROM store.benchmarks
)
SELECT benchmark, finding, CASE WHEN list_has_all(has, string_split(needs, ' ')) THEN coalesce(found, 0) END AS flagged, meaning
FROM given
CROSS JOIN kinds
LEFT JOIN (SELECT benchmark, finding, count(*) AS found FROM audit_findings GROUP BY ALL) USING (benchmark, finding);
