-- One row per metric, setting, partition and kind of outcome: what one such query adds above and below
-- the line. This defines every metric. Terms of 0 are kept, so that an empty partition keeps its row.
CREATE VIEW store.metric_terms AS
WITH kinds AS (
    SELECT truth, call, correct, correct_above,
        truth IN ('observed', 'novel_below') AS observed,
        call = 'named' AS named,
        call <> 'none' AS made
    FROM unnest(['observed', 'novel_below', 'novel_here', 'novel_above', 'unscored']) AS truths (truth),
        unnest(['named', 'novel', 'none']) AS calls (call),
        unnest([true, false]) AS here (correct),
        unnest([true, false]) AS above (correct_above)
),
formulas AS (
    SELECT truth, call, correct, correct_above, unnest([
        -- metric, settings, partitions, numerator, denominator
        ('accuracy', 'FP MP AR', 'all observed_everywhere novel_anywhere', correct, made),
        ('marginal_recall', 'FP MP AR', 'observed_taxa novel_taxa', correct, made),
        ('conditional_recall', 'FP', 'observed_taxa novel_taxa', correct AND correct_above, correct_above),
        ('coverage', 'MP', 'all observed_everywhere novel_anywhere observed_taxa novel_taxa', made, 1),
        ('overclassification', 'MP', 'novel_taxa', named, 1),
        ('underclassification', 'MP', 'observed_taxa', NOT named, 1),
        ('misclassification', 'MP', 'observed_taxa', named AND NOT correct, 1),
        ('precision', 'MP', 'all', named AND correct, named),
        ('recall', 'MP', 'all', named AND correct, 1),
        ('f_measure', 'MP', 'all', 2 * (named AND correct)::INTEGER, named::INTEGER + 1),
        ('taxxi_sensitivity', 'MP', 'all', named AND correct, observed),
        ('taxxi_overclassification', 'MP', 'all', named AND NOT observed, NOT observed),
        ('taxxi_accuracy', 'MP', 'all', named AND correct, observed OR named)
    ]::STRUCT(metric VARCHAR, settings VARCHAR, partitions VARCHAR, above INTEGER, below INTEGER)[], max_depth := 2)
    FROM kinds
),
by_setting AS (
    SELECT truth, call, correct, correct_above, metric, partitions, above, below,
        unnest(string_split(settings, ' ')) AS setting
    FROM formulas
),
by_partition AS (
    SELECT truth, call, correct, correct_above, metric, setting, above, below,
        unnest(string_split(partitions, ' ')) AS partition
    FROM by_setting
)
SELECT setting, truth, call, correct, correct_above, partition, metric,
    CASE WHEN member THEN above ELSE 0 END AS numerator,
    CASE WHEN member THEN below ELSE 0 END AS denominator
FROM by_partition
LEFT JOIN (SELECT partition, truth, true AS member FROM store.partitions) USING (partition, truth);
