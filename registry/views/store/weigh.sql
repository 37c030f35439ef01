-- The mean of a figure for known queries and one for novel queries. A group with no weight may be empty.
CREATE MACRO store.weigh(novel_share, known, novel) AS
CASE novel_share WHEN 0 THEN known WHEN 1 THEN novel ELSE known + novel_share * (novel - known) END;
