-- One row per active run, setting and rank: its accuracy on all queries, and what a difference must exceed.
CREATE VIEW store.contenders AS
WITH runs AS (
    SELECT run_id, benchmark, marker, alphabet, reads, classifier, setting, rank,
        numerator / nullif(denominator, 0) AS accuracy, standard_error, effective_taxa, deviations,
        count(*) OVER (PARTITION BY benchmark, alphabet, reads, setting, rank) AS rivals
    FROM store.board
    JOIN store.spreads USING (run_id, depth)
    WHERE metric = 'accuracy' AND partition = 'all'
)
SELECT run_id, benchmark, marker, alphabet, reads, classifier, setting, rank, accuracy, standard_error, deviations,
    store.margin(0.025, effective_taxa) AS margin,
    -- Bonferroni over all the pairs on the board.
    store.margin(0.025 / greatest(rivals * (rivals - 1) / 2, 1), effective_taxa) AS corrected_margin
FROM runs;
