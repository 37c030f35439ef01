-- One row per run on nucleotide reads of the main queries, setting, rank, partition and metric, with the reads' length.
CREATE VIEW length_metrics AS
SELECT benchmark, marker, alphabet, reads, median_length, classifier, setting, rank, partition, metric,
    numerator, denominator, value
FROM metrics
JOIN read_sets USING (benchmark, marker, alphabet, reads)
WHERE alphabet = 'nt' AND query_set = 'main' AND median_length IS NOT NULL;
