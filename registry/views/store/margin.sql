-- How many bootstrap standard errors leave `tail` outside, given n effective taxa: Student's t with n - 1
-- degrees of freedom, approximated from z, times the factor by which a bootstrap of n units falls short.
-- With fewer than three, nothing can be said.
CREATE MACRO store.margin(tail, n) AS
CASE WHEN n >= 3 THEN sqrt(n * (exp(pow(store.normal_quantile(tail) / (n - 2), 2) * (n - 2.5)) - 1)) END;
