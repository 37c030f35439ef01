-- One row per setting, rank and ordered pair of runs on one read set: accuracy on all queries, on the same resamples.
CREATE VIEW differences AS
WITH runs AS NOT MATERIALIZED (
    SELECT run_id, benchmark, marker, alphabet, reads, classifier, setting, rank, overall.value, deviations,
        store.margin(0.025, overall.effective_taxa) AS margin,
        store.corrected_margin(entered, overall.effective_taxa) AS corrected_margin
    FROM (SELECT *, count(*) OVER (PARTITION BY benchmark, alphabet, reads, setting, rank) AS entered FROM store.contenders)
),
pairs AS (
    SELECT benchmark, a.marker, alphabet, reads, setting, rank, a.classifier, b.classifier AS other,
        a.value - b.value AS difference,
        list_distance(a.deviations, b.deviations)::DOUBLE AS standard_error,
        -- The two margins differ only under MP, where each run has its own denominator.
        (a.margin + b.margin) / 2 AS margin,
        (a.corrected_margin + b.corrected_margin) / 2 AS corrected_margin
    FROM runs AS a
    JOIN runs AS b USING (benchmark, alphabet, reads, setting, rank)
    WHERE a.run_id <> b.run_id
)
SELECT benchmark, marker, alphabet, reads, setting, rank, classifier, other, difference,
    store.clamp(-1, difference - margin * standard_error, 1) AS low,
    store.clamp(-1, difference + margin * standard_error, 1) AS high,
    coalesce(abs(difference) > corrected_margin * standard_error, false) AS significant
FROM pairs;
