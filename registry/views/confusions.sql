-- One row per run, setting, rank, true taxon and wrong name given to it.
CREATE VIEW confusions AS
SELECT benchmark, marker, alphabet, reads, classifier, setting, rank, true_taxon, called_taxon,
    truth IN ('observed', 'novel_below') AS in_reference,
    count(*) AS queries
FROM outcomes
WHERE call = 'named' AND NOT correct
GROUP BY ALL;
