-- The standard error of store.weigh, from those of the two groups and their covariance.
CREATE MACRO store.mixed_error(novel_share, known, novel, covariance) AS
sqrt(greatest(
    pow((1 - novel_share) * known, 2) + pow(novel_share * novel, 2) + 2 * novel_share * (1 - novel_share) * covariance,
    0
));
