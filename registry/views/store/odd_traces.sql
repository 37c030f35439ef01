-- One row per stage and allocation whose figures a real computer is unlikely to give.
CREATE VIEW store.odd_traces AS
WITH sized AS (
    SELECT name AS benchmark, marker, alphabet, reads,
        (SELECT count(*) FROM store.reads WHERE read_set_id = listed.read_set_id) AS queries
    FROM store.read_sets AS listed
    JOIN store.benchmarks USING (benchmark_id)
),
judged AS (
    SELECT benchmark, alphabet, reads, classifier, stage, cores,
        CASE
            -- Clocks tick in hundredths of a second.
            WHEN queries / (wall_seconds + 0.01) > 1e5 * coalesce(cores, 1) * CASE WHEN gpu THEN 100 ELSE 1 END
                THEN format('classifies {:,} queries in {:g} s', queries, wall_seconds)
            WHEN cpu_percent > 150 * cores + 50 AND wall_seconds >= 1
                THEN format('uses {:.0f}% CPU', cpu_percent)
            WHEN peak_rss_bytes < 100000 AND wall_seconds >= 1
                THEN format('uses {:,} bytes of memory', peak_rss_bytes)
            WHEN speedup > 3 * cores AND NOT gpu AND wall_seconds * speedup >= 10
                THEN format('is {:.0f} times as fast as on one core', speedup)
        END AS sign
    FROM resources
    LEFT JOIN sized USING (benchmark, alphabet, reads)
)
SELECT benchmark, marker, alphabet, reads, classifier, 'implausible_trace' AS flag,
    format('Its {} trace{} {}.', stage,
        coalesce(' on ' || cores || CASE WHEN cores = 1 THEN ' core' ELSE ' cores' END, ''), sign) AS detail
FROM judged
JOIN store.benchmarks ON benchmarks.name = benchmark
WHERE sign IS NOT NULL;
