-- One row per partition and kind of truth that belongs to it.
CREATE VIEW store.partitions AS
SELECT partition, unnest(truths) AS truth
FROM (VALUES
    ('all', ['observed', 'novel_below', 'novel_here', 'novel_above']),
    ('observed_everywhere', ['observed']),
    ('novel_anywhere', ['novel_below', 'novel_here', 'novel_above']),
    ('observed_taxa', ['observed', 'novel_below']),
    ('novel_taxa', ['novel_here'])
) AS members (partition, truths);
