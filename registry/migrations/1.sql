-- From format 1, which had one version for everything and kept no list of its views.
CREATE OR REPLACE TABLE store.format AS SELECT version, 1 AS scoring, '' AS views FROM store.format;

CREATE TABLE store.definitions AS
SELECT 'VIEW' AS kind, 'main.' || unnest([
    'audit_findings', 'audit_ranks', 'audit_summary', 'audits', 'benchmarks', 'calibration', 'calibration_error',
    'classifiers', 'confusions', 'coverage_curve', 'differences', 'fold_metrics', 'group_metrics',
    'identity_metrics', 'intervals', 'leaderboard', 'length_metrics', 'metrics', 'novelty_counts', 'novelty_ranks',
    'outcomes', 'overlap', 'read_sets', 'reliability', 'resources', 'run_flags', 'run_history', 'runs', 'sequences',
    'taxon_means', 'taxon_metrics', 'weighted_metrics'
]) AS name
UNION ALL
SELECT 'VIEW', 'store.' || unnest([
    'board', 'clade_members', 'confidence_steps', 'contenders', 'copies', 'lineages', 'metric_parts',
    'metric_terms', 'name_findings', 'odd_traces', 'parents', 'partitions', 'reference_records', 'run_names',
    'sequence_findings', 'too_good', 'verdicts'
])
UNION ALL
SELECT 'MACRO', 'store.' || unnest(['alias', 'margin', 'normal_quantile', 'step', 'strength']);

CREATE OR REPLACE TABLE store.classifiers AS
SELECT *, row_number() OVER (ORDER BY rowid) AS arrival FROM store.classifiers;

-- Runs had their classifier's facts. A past run's log told of a tool or version that its name had since lost.
CREATE OR REPLACE TABLE store.runs AS
SELECT runs.* REPLACE (
        nullif(regexp_replace(log, '\n?Made with the (tool|version) "[^\n]*"\.', '', 'g'), '') AS log
    ),
    classifiers.* EXCLUDE (name, arrival) REPLACE (
        coalesce(nullif(regexp_extract(log, 'Made with the tool "([^\n]*)"\.', 1), ''), tool) AS tool,
        coalesce(nullif(regexp_extract(log, 'Made with the version "([^\n]*)"\.', 1), ''), version) AS version
    ),
    status = 'failed' AND run_id < coalesce(
        max(run_id) FILTER (status <> 'failed') OVER (PARTITION BY read_set_id, classifier), 0
    ) AS cleared
FROM store.runs
JOIN store.classifiers ON classifiers.name = classifier
ORDER BY run_id;

CREATE TABLE store.run_parents AS
SELECT child_id AS run_id, step, max(runs.run_id) AS parent_id
FROM (
    SELECT run_id AS child_id, unnest(parents) AS parent, generate_subscripts(parents, 1) AS step
    FROM (
        SELECT run_id, from_json(derived_from -> 'parents', '["JSON"]') AS parents
        FROM store.runs
        WHERE json_valid(derived_from)
    )
)
JOIN store.benchmarks ON benchmarks.name = (parent ->> 'benchmark')
JOIN store.read_sets USING (benchmark_id)
JOIN store.runs USING (read_set_id)
WHERE reads = (parent ->> 'reads') AND alphabet = (parent ->> 'alphabet') AND classifier = (parent ->> 'classifier')
    AND runs.run_id < child_id AND status IN ('active', 'withdrawn', 'replaced')
GROUP BY child_id, step;

CREATE OR REPLACE TABLE store.traces AS
SELECT *,
    starts_with(command, 'estimate: ')
        AND classifier IN (SELECT classifier FROM store.runs WHERE derived_from IS NOT NULL) AS estimated
FROM store.traces
ORDER BY trace_id;

-- A model's size stayed when its classifier left.
CREATE OR REPLACE TABLE store.models AS
SELECT models.*, coalesce(gone, false) AS withdrawn
FROM store.models
LEFT JOIN (
    SELECT benchmark_id, classifier, alphabet, bool_and(withdrawn) AS gone FROM store.traces GROUP BY ALL
) USING (benchmark_id, classifier, alphabet)
ORDER BY model_id;
