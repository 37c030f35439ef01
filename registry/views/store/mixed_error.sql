-- The standard error of store.weigh, from those of the two groups and their covariance.
-- Rounding can leave a variance of 0 just below it.
CREATE MACRO store.mixed_error(novel_share, known, novel, covariance) AS
sqrt(abs(
    pow((1 - novel_share) * known, 2) + pow(novel_share * novel, 2) + 2 * novel_share * (1 - novel_share) * covariance
));
