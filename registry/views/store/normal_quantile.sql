-- The z with this much of the normal distribution above it (Abramowitz and Stegun 26.2.23; error under 0.0005).
CREATE MACRO store.normal_quantile(tail) AS
[t - (2.515517 + 0.802853 * t + 0.010328 * t * t) / (1 + 1.432788 * t + 0.189269 * t * t + 0.001308 * t * t * t)
    FOR t IN [sqrt(-2 * ln(tail))]][1];
