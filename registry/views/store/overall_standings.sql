-- One row per scope and classifier. This is the rule for the overall order and places.
CREATE VIEW store.overall_standings AS
WITH totals AS (
    SELECT left_out, classifier, round(fsum(scopes.weight * score), 12) AS score,
        count(*) AS benchmarks,
        count(*) FILTER (result = 'scored') AS benchmarks_scored,
        count(*) FILTER (tuned) AS benchmarks_tuned,
        bool_or(outside_data) AS outside_data,
        -- A sum that lacks a benchmark would look cheap.
        CASE WHEN count(classify_seconds) = count(*) THEN round(fsum(classify_seconds), 6) END AS classify_seconds,
        CASE WHEN count(classify_peak_bytes) = count(*) THEN max(classify_peak_bytes) END AS classify_peak_bytes,
        CASE WHEN count(train_seconds) = count(*) THEN round(fsum(train_seconds), 6) END AS train_seconds,
        CASE WHEN count(train_peak_bytes) = count(*) THEN max(train_peak_bytes) END AS train_peak_bytes,
        bool_and(costs_compare) AS costs_compare,
        -- All the digits of an interval would confirm a guess at private truth.
        CASE WHEN bool_or(private_truth) THEN 1e3 ELSE 1e9 END AS steps
    FROM overall_cells
    JOIN store.overall_scopes AS scopes USING (benchmark)
    GROUP BY left_out, classifier
),
places AS (
    SELECT a.left_out, a.classifier,
        1 + count(*) FILTER (b.score - a.score > reach) AS place,
        count(*) FILTER (a.score - b.score <= reach) AS worst_place,
        any_value(reach) FILTER (other = a.classifier) AS own_reach
    FROM totals AS a
    JOIN store.overall_reaches USING (left_out, classifier)
    JOIN totals AS b ON (b.left_out, b.classifier) = (a.left_out, other)
    GROUP BY ALL
)
SELECT left_out, row_number() OVER (PARTITION BY left_out ORDER BY score DESC, classifier) AS position,
    place, worst_place, classifier, score,
    greatest(floor((score - own_reach) * steps) / steps, 0) AS low,
    least(ceil((score + own_reach) * steps) / steps, 1) AS high,
    totals.* EXCLUDE (left_out, classifier, score, steps)
FROM totals
JOIN places USING (left_out, classifier);
