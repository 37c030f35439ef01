-- The tables that scoring derives from the calls, in the transaction that stores them.

-- All that scoring needs to know of a query's calls, with a bit per rank. Most queries share theirs
-- with many others, so the rules run on hundreds of patterns instead of millions of calls.
CREATE TABLE store.patterns (
    run_id INTEGER NOT NULL,
    pattern_id INTEGER NOT NULL,
    named_ranks INTEGER NOT NULL,
    observed_ranks INTEGER NOT NULL,
    named INTEGER NOT NULL,
    novel INTEGER NOT NULL,
    passed INTEGER NOT NULL, -- not under the run's threshold
    matched INTEGER NOT NULL -- names the true taxon
);

CREATE TABLE store.answers (
    run_id INTEGER NOT NULL,
    query_no INTEGER NOT NULL,
    pattern_id INTEGER NOT NULL,
    weakest_step TINYINT NOT NULL -- the lowest step of its calls' scores; -1 if a rank has no call
);

CREATE TABLE store.tallies (
    run_id INTEGER NOT NULL,
    fold INTEGER NOT NULL,
    query_group VARCHAR,
    setting VARCHAR NOT NULL,
    depth INTEGER NOT NULL,
    truth VARCHAR NOT NULL,
    call VARCHAR NOT NULL,
    correct BOOLEAN NOT NULL,
    correct_above BOOLEAN NOT NULL,
    queries BIGINT NOT NULL,
    weight DOUBLE NOT NULL
);

-- FP outcomes by score. A step is the highest threshold, in hundredths, that a score passes.
CREATE TABLE store.score_tallies (
    run_id INTEGER NOT NULL,
    depth INTEGER NOT NULL,
    truth VARCHAR NOT NULL,
    step TINYINT NOT NULL,         -- -1 for no call
    correct_step TINYINT NOT NULL, -- the last at which the call is correct; -1 if it never is
    queries BIGINT NOT NULL,
    correct BIGINT NOT NULL,
    confidence DOUBLE NOT NULL,
    squared_error DOUBLE NOT NULL
);

-- How far a metric moves when whole true taxa are resampled. Filled by registry/scoring/bootstrap.py.
CREATE TABLE store.spreads (
    run_id INTEGER NOT NULL,
    setting VARCHAR NOT NULL,
    depth INTEGER NOT NULL,
    partition VARCHAR NOT NULL,
    metric VARCHAR NOT NULL,
    numerator BIGINT NOT NULL,
    denominator BIGINT NOT NULL,
    unit_depth INTEGER NOT NULL,    -- of the taxa that were resampled
    taxa INTEGER NOT NULL,
    effective_taxa DOUBLE NOT NULL, -- fewer than `taxa` when some hold most of the queries
    too_small BOOLEAN NOT NULL,     -- the partition is too small to be weighed apart
    standard_error DOUBLE NOT NULL
);

-- How far accuracy moves in each resample, on all, known and novel queries. A vector's length is its standard error.
CREATE TABLE store.resamples (
    run_id INTEGER NOT NULL,
    setting VARCHAR NOT NULL,
    depth INTEGER NOT NULL,
    deviations FLOAT[] NOT NULL,
    known_deviations FLOAT[], -- NULL under MP, which has no places
    novel_deviations FLOAT[]
);

-- What a leaderboard shows of a run, whatever the other runs and the mix of queries.
CREATE TABLE store.standings (
    run_id INTEGER NOT NULL,
    setting VARCHAR NOT NULL,
    depth INTEGER NOT NULL,
    resampled_rank VARCHAR NOT NULL,
    queries BIGINT NOT NULL,
    known_queries BIGINT NOT NULL,
    right_names DOUBLE,
    wrong_names DOUBLE,
    rightly_unnamed DOUBLE,
    wrongly_unnamed DOUBLE,
    names_nothing BOOLEAN NOT NULL,
    -- Accuracy on all, known and novel queries, from store.estimates.
    overall STRUCT(
        value DOUBLE, low DOUBLE, high DOUBLE, denominator BIGINT, standard_error DOUBLE, effective_taxa DOUBLE, too_small BOOLEAN
    ),
    known STRUCT(
        value DOUBLE, low DOUBLE, high DOUBLE, denominator BIGINT, standard_error DOUBLE, effective_taxa DOUBLE, too_small BOOLEAN
    ),
    novel STRUCT(
        value DOUBLE, low DOUBLE, high DOUBLE, denominator BIGINT, standard_error DOUBLE, effective_taxa DOUBLE, too_small BOOLEAN
    ),
    covariance DOUBLE -- of the last two
);
