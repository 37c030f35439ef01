-- One row per scope and ordered pair of classifiers: how far their gap overall can be chance. A classifier paired with
-- itself has the reach of its own interval. Ranks and siblings share taxa, so their reaches add in full, which errs
-- towards a tie. Libraries are independent. A rank with too few taxa to tell could be anywhere from 0 to 1.
CREATE VIEW store.overall_reaches AS
WITH terms AS (
    SELECT *,
        store.margin(0.025, effective_taxa) AS margin,
        store.corrected_margin(count(*) OVER (PARTITION BY benchmark, rank), effective_taxa) AS corrected_margin
    FROM store.overall_terms
),
pairs AS (
    SELECT benchmark, a.classifier, b.classifier AS other,
        sum(CASE
            WHEN a.standard_error IS NULL AND b.standard_error IS NULL THEN 0
            WHEN coalesce(a.margin, b.margin) IS NULL THEN 1
            WHEN a.classifier = b.classifier THEN a.margin * a.standard_error + a.unanimous
            ELSE coalesce(a.corrected_margin, b.corrected_margin)
                * coalesce(list_distance(a.deviations, b.deviations), a.standard_error, b.standard_error)
        END) AS reach
    FROM terms AS a
    JOIN terms AS b USING (benchmark, rank)
    GROUP BY ALL
),
libraries AS (
    SELECT left_out, library, classifier, other, sum(weight * reach / rank_count) AS reach
    FROM pairs JOIN store.overall_scopes USING (benchmark)
    GROUP BY ALL
)
SELECT left_out, classifier, other, sqrt(sum(reach * reach)) AS reach
FROM libraries
GROUP BY ALL;
