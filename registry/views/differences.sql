-- One row per setting, rank and ordered pair of runs on one read set, compared on the same resamples.
CREATE VIEW differences AS
WITH pairs AS (
    SELECT benchmark, own.marker, alphabet, reads, setting, rank, own.classifier, rival.classifier AS other,
        own.accuracy - rival.accuracy AS difference,
        list_distance(own.deviations, rival.deviations)::DOUBLE AS standard_error,
        -- The two margins differ only under MP, where each run has its own denominator.
        (own.margin + rival.margin) / 2 AS margin,
        (own.corrected_margin + rival.corrected_margin) / 2 AS corrected_margin
    FROM store.contenders AS own
    JOIN store.contenders AS rival USING (benchmark, alphabet, reads, setting, rank)
    WHERE own.run_id <> rival.run_id
)
SELECT benchmark, marker, alphabet, reads, setting, rank, classifier, other, difference,
    difference - margin * standard_error AS low,
    difference + margin * standard_error AS high,
    coalesce(abs(difference) > corrected_margin * standard_error, false) AS significant
FROM pairs;
