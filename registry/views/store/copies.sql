-- One row per active run and other run of the same read set that it may be a copy of. Both are listed,
-- since dates can be written by hand. Derived runs share their parents' calls by design.
CREATE VIEW store.copies AS
WITH active AS (
    SELECT run_id, read_set_id, classifier, calls_checksum
    FROM store.runs
    WHERE status = 'active' AND derived_from IS NULL
        -- On a mock's few sequences, good classifiers may well agree.
        AND run_id NOT IN (SELECT run_id FROM store.run_names JOIN store.benchmarks USING (benchmark_id) WHERE design = 'mock')
),
sample AS (
    SELECT read_set_id, unnest(arg_min(query_no, md5(query_no::VARCHAR), 400)) AS query_no
    FROM store.reads
    GROUP BY read_set_id
),
-- Scores are left out, since they are easily changed.
sampled AS (
    SELECT run_id, query_no, bit_xor(hash(depth, novel, taxon_id, lower(name))) AS answer
    FROM store.calls
    SEMI JOIN (FROM active JOIN sample USING (read_set_id)) USING (run_id, query_no)
    GROUP BY ALL
),
judged AS (
    SELECT read_set_id, run_id, query_no, answer,
        (named & ~matched & ((1 << observed_ranks) - 1)) > 0 AS mistaken,
        count(*) OVER (PARTITION BY run_id) AS answered
    FROM sampled
    JOIN active USING (run_id)
    JOIN store.answers USING (run_id, query_no)
    JOIN store.patterns USING (run_id, pattern_id)
),
-- Runs that agree on 99% differ on eight queries at most, so they agree wholly on one of nine bands.
-- That spares comparing every pair.
bands AS (
    SELECT read_set_id, run_id, bit_xor(hash(query_no, answer)) AS answers
    FROM judged
    GROUP BY read_set_id, run_id, hash(query_no) % 9
),
suspects AS (
    SELECT one.run_id FROM bands AS one JOIN bands AS other USING (read_set_id, answers)
    WHERE one.run_id <> other.run_id
),
suspected AS (FROM judged SEMI JOIN suspects USING (run_id)),
-- Good classifiers agree when they are right. Copies also make the same mistakes.
alike AS (
    SELECT one.run_id, other.run_id AS other_id, count(*) AS same,
        greatest(any_value(one.answered), any_value(other.answered)) AS sampled
    FROM suspected AS one
    JOIN suspected AS other USING (read_set_id, query_no, answer)
    WHERE one.run_id <> other.run_id
    GROUP BY one.run_id, other.run_id
    HAVING same >= 0.99 * sampled AND count(*) FILTER (one.mistaken) >= 10
),
-- These are programs for one method (Wang et al. 2007), and answer alike by design.
wang AS (SELECT run_id FROM active WHERE classifier IN ('rdp', 'RDP-NBC', 'dada2', 'mothur')),
identical AS (
    SELECT one.run_id, other.run_id AS other_id
    FROM active AS one
    JOIN active AS other USING (read_set_id, calls_checksum)
    WHERE one.run_id <> other.run_id
)
SELECT pairs.run_id, 'copy' AS flag,
    CASE WHEN exact THEN format('Its calls and scores are exactly those of {}.', classifier)
        ELSE format('It answers {} of {} sampled queries as {} does, mistakes included.', same, sampled, classifier)
    END AS detail
FROM (FROM alike FULL JOIN (SELECT *, true AS exact FROM identical) USING (run_id, other_id)) AS pairs
JOIN active ON active.run_id = other_id
WHERE exact OR pairs.run_id NOT IN (FROM wang) OR other_id NOT IN (FROM wang);
