-- The standard error of a difference, from its row of store.pairs. A weight of NULL takes all queries as they come.
CREATE MACRO store.pair_error(novel_weight, overall, known, novel, covariance) AS
if(novel_weight IS NULL, overall, store.mixed_error(novel_weight, known, novel, covariance));
