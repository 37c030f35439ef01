-- A gap of store.pairs at this mix, in standard errors. Where the resamples do not vary, any gap is a large one.
CREATE MACRO store.significance(novel_weight, gap) AS
coalesce(store.weigh(novel_weight, gap['known'], gap['novel']), gap['overall'])
    / (store.pair_error(novel_weight, gap) + 1e-12);
