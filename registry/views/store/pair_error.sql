-- The standard error of a gap of store.pairs. A weight of NULL takes all queries as they come.
CREATE MACRO store.pair_error(novel_weight, gap) AS
coalesce(
    store.mixed_error(novel_weight, gap['known_error'], gap['novel_error'], gap['covariance']), gap['overall_error']
);
