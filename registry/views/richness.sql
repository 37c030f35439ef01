-- One row per run and rank: the taxa that it names under AR, against those that the queries truly are.
-- Placeholders are no taxa here, and a query with no true name at the rank counts on neither side.
CREATE VIEW richness AS
WITH naming AS (
    SELECT run_id, pattern_id, count(*) AS named_depths
    FROM store.verdicts
    WHERE setting = 'AR' AND call = 'named' AND truth <> 'unscored'
    GROUP BY ALL
),
named AS (
    SELECT DISTINCT run_id, depth::INTEGER AS depth, taxon_id, name
    FROM store.calls
    JOIN (FROM store.answers JOIN naming USING (run_id, pattern_id)) USING (run_id, query_no)
    WHERE depth < named_depths
),
present AS (
    SELECT read_set_id, taxon_id, bool_or(level <= observed_ranks) AS known
    FROM (
        SELECT read_set_id, observed_ranks, unnest(lineage) AS taxon_id, generate_subscripts(lineage, 1) AS level
        FROM (
            SELECT DISTINCT read_set_id, benchmark_id, taxon_id, observed_ranks
            FROM store.read_sets JOIN store.reads USING (read_set_id) JOIN store.queries USING (benchmark_id, query_no)
        )
        JOIN store.taxa USING (benchmark_id, taxon_id)
    )
    GROUP BY ALL
),
there AS (
    SELECT read_set_id, depth, count(*) AS true_taxa, count(*) FILTER (known) AS known_taxa
    FROM present JOIN store.read_sets USING (read_set_id) JOIN store.taxa USING (benchmark_id, taxon_id)
    WHERE NOT placeholder
    GROUP BY ALL
),
listed AS (
    SELECT run_id, depth,
        count(taxon_id) + count(DISTINCT lower(replace(name, '_', ' '))) AS named_taxa,
        count(known) AS found_taxa,
        count(*) FILTER (known) AS found_known
    FROM named
    JOIN (SELECT run_id, read_set_id, benchmark_id FROM store.run_names) USING (run_id)
    ANTI JOIN (SELECT benchmark_id, taxon_id FROM store.taxa WHERE placeholder) USING (benchmark_id, taxon_id)
    LEFT JOIN present USING (read_set_id, taxon_id)
    GROUP BY ALL
)
SELECT benchmark, marker, alphabet, reads, classifier, rank, true_taxa, known_taxa,
    coalesce(listed.named_taxa, 0) AS named_taxa,
    coalesce(listed.found_taxa, 0) AS found_taxa,
    coalesce(listed.named_taxa - listed.found_taxa, 0) AS false_taxa,
    true_taxa - coalesce(listed.found_taxa, 0) AS missed_taxa,
    known_taxa - coalesce(found_known, 0) AS missed_known_taxa,
    coalesce(listed.named_taxa, 0) / true_taxa AS richness_ratio
FROM store.run_ranks
JOIN there USING (read_set_id, depth)
LEFT JOIN listed USING (run_id, depth);
