-- The registry's tables. They live in the schema `store`; users read the views in `main`.
-- Those that scoring derives from them are in registry/scoring/tables.sql.
-- Only small tables have keys: on millions of rows they cost ten times the load, and foreign keys
-- would block replacing a run in one transaction. A `depth` counts ranks from 0 at the top.

CREATE SCHEMA store;

CREATE TABLE store.format (
    version INTEGER NOT NULL, -- of these tables
    scoring INTEGER NOT NULL, -- of the rules that made the counts
    views VARCHAR NOT NULL    -- a checksum of their SQL
);

-- The views and macros that taxbench made. Any others are the user's.
CREATE TABLE store.definitions (
    kind VARCHAR NOT NULL,
    name VARCHAR NOT NULL
);

CREATE TABLE store.markers (
    name VARCHAR PRIMARY KEY
);

CREATE TABLE store.benchmarks (
    benchmark_id INTEGER PRIMARY KEY,
    name VARCHAR NOT NULL UNIQUE,
    marker VARCHAR NOT NULL,
    description VARCHAR,
    citation VARCHAR,
    simulated BOOLEAN NOT NULL,
    private_truth BOOLEAN NOT NULL,
    design VARCHAR NOT NULL,  -- 'given', or how a library was split
    parameters VARCHAR,       -- JSON: the split's seed, filters and so on
    series VARCHAR,           -- shared by benchmarks that belong side by side
    checksum VARCHAR NOT NULL -- of the reference's lineages and its folds
);

-- Where a benchmark departs from its paper or, with a `classifier`, why that has no run. NULL stands for all.
CREATE TABLE store.notes (
    benchmark_id INTEGER NOT NULL,
    note_no INTEGER NOT NULL,
    reads VARCHAR,
    alphabet VARCHAR,
    classifier VARCHAR,
    note VARCHAR NOT NULL
);

CREATE TABLE store.ranks (
    benchmark_id INTEGER NOT NULL,
    depth INTEGER NOT NULL,
    name VARCHAR NOT NULL,
    PRIMARY KEY (benchmark_id, depth)
);

-- Taxon ids count from 0 in each benchmark, and a parent's is below its children's.
CREATE TABLE store.taxa (
    benchmark_id INTEGER NOT NULL,
    taxon_id INTEGER NOT NULL,
    depth INTEGER NOT NULL,
    parent_id INTEGER,
    name VARCHAR NOT NULL,
    key VARCHAR NOT NULL, -- the name as it is compared
    placeholder BOOLEAN NOT NULL,
    in_reference BOOLEAN NOT NULL, -- of any fold
    lineage INTEGER[] NOT NULL     -- taxon ids from the top rank down to this one
);

CREATE TABLE store.refs (
    benchmark_id INTEGER NOT NULL,
    ref_no INTEGER NOT NULL,
    id VARCHAR NOT NULL,
    taxon_id INTEGER -- the lowest that is named
);

CREATE TABLE store.ref_sequences (
    benchmark_id INTEGER NOT NULL,
    alphabet VARCHAR NOT NULL,
    ref_no INTEGER NOT NULL,
    sequence VARCHAR NOT NULL
);

-- A fold's reference is the benchmark's, less these.
CREATE TABLE store.held_out (
    benchmark_id INTEGER NOT NULL,
    fold INTEGER NOT NULL,
    ref_no INTEGER NOT NULL
);

-- A benchmark has a row once its reference has been searched for the findings that no view can give.
CREATE TABLE store.audits (
    benchmark_id INTEGER NOT NULL,
    checklist_species INTEGER,
    checklist_covered INTEGER
);

CREATE TABLE store.findings (
    benchmark_id INTEGER NOT NULL,
    finding VARCHAR NOT NULL,
    ref_no INTEGER, -- NULL for a checklist's species that the reference lacks
    detail VARCHAR
);

CREATE TABLE store.query_sets (
    benchmark_id INTEGER NOT NULL,
    name VARCHAR NOT NULL,
    checksum VARCHAR NOT NULL, -- of the queries' truth, folds, groups and weights
    PRIMARY KEY (benchmark_id, name)
);

CREATE TABLE store.queries (
    benchmark_id INTEGER NOT NULL,
    query_no INTEGER NOT NULL, -- counts from 0 over all of the benchmark's query sets
    query_set VARCHAR NOT NULL,
    id VARCHAR NOT NULL,
    taxon_id INTEGER, -- the lowest that is named
    fold INTEGER NOT NULL,
    query_group VARCHAR,
    weight DOUBLE NOT NULL,
    named_ranks INTEGER NOT NULL,   -- the length of its true lineage
    observed_ranks INTEGER NOT NULL -- how much of that its fold's reference has
);

CREATE TABLE store.read_sets (
    read_set_id INTEGER PRIMARY KEY,
    benchmark_id INTEGER NOT NULL,
    query_set VARCHAR NOT NULL,
    reads VARCHAR NOT NULL,
    alphabet VARCHAR NOT NULL,
    parameters VARCHAR, -- JSON: how the reads were made
    checksum VARCHAR NOT NULL,
    UNIQUE (benchmark_id, reads, alphabet)
);

-- The queries of a read set, which are the denominators of its runs.
CREATE TABLE store.reads (
    read_set_id INTEGER NOT NULL,
    query_no INTEGER NOT NULL,
    sequence VARCHAR,
    in_reference BOOLEAN,   -- its fold's reference has this exact sequence
    nearest_identity DOUBLE -- in percent, to its fold's reference
);

-- Samples hold queries in numbers. `sample_no` counts from 0 in each benchmark.
CREATE TABLE store.samples (
    benchmark_id INTEGER NOT NULL,
    sample_no INTEGER NOT NULL,
    query_set VARCHAR NOT NULL,
    name VARCHAR NOT NULL
);

-- A query that a sample lacks has no row.
CREATE TABLE store.sample_counts (
    benchmark_id INTEGER NOT NULL,
    sample_no INTEGER NOT NULL,
    query_no INTEGER NOT NULL,
    count BIGINT NOT NULL
);

-- What was put into a sample, as in a mock community.
CREATE TABLE store.expected_taxa (
    benchmark_id INTEGER NOT NULL,
    sample_no INTEGER NOT NULL,
    taxon_id INTEGER NOT NULL, -- the lowest that is named
    share DOUBLE               -- of the sample; NULL if only its presence is known
);

-- What is now said of a name. Each run keeps what was said when it came.
CREATE TABLE store.classifiers (
    name VARCHAR PRIMARY KEY,
    arrival INTEGER NOT NULL,
    tool VARCHAR,
    version VARCHAR,
    category VARCHAR,
    description VARCHAR,
    citation VARCHAR,
    url VARCHAR,
    language VARCHAR,
    can_say_novel BOOLEAN,
    outside_information VARCHAR
);

-- A run's id is never used again. A withdrawn run keeps its calls; a replaced one keeps only this row.
CREATE TABLE store.runs (
    run_id INTEGER PRIMARY KEY,
    read_set_id INTEGER NOT NULL,
    classifier VARCHAR NOT NULL,
    status VARCHAR NOT NULL, -- active, withdrawn, replaced or failed
    cleared BOOLEAN NOT NULL, -- a failure that a later run or a withdrawal has put aside
    tool VARCHAR,
    version VARCHAR,
    category VARCHAR,
    description VARCHAR,
    citation VARCHAR,
    url VARCHAR,
    language VARCHAR,
    can_say_novel BOOLEAN,
    outside_information VARCHAR,
    threshold DOUBLE,
    parameters VARCHAR,
    outside_taxonomy BOOLEAN NOT NULL,
    arrived_cut BOOLEAN NOT NULL,
    derived_from VARCHAR, -- JSON: how it was made from its parents
    score VARCHAR,        -- what orders its calls: confidence, identity, consensus, or NULL for nothing
    file VARCHAR,
    format VARCHAR,
    file_checksum VARCHAR,
    calls_checksum VARCHAR,
    benchmark_checksum VARCHAR,
    queries_matched INTEGER NOT NULL,
    queries_left_out INTEGER NOT NULL,
    names_not_in_reference INTEGER NOT NULL,
    calls_not_in_reference INTEGER NOT NULL,
    calls_renamed INTEGER NOT NULL, -- by a synonym table
    details VARCHAR,                -- JSON: what the classifier said of its model
    log VARCHAR,                    -- why it failed or was withdrawn
    submitted_at TIMESTAMP NOT NULL -- UTC
);

CREATE TABLE store.run_parents (
    run_id INTEGER NOT NULL,
    step INTEGER NOT NULL, -- from 1
    parent_id INTEGER NOT NULL,
    PRIMARY KEY (run_id, step)
);

-- No call has no row. A novel call has a row at its own rank and at each one below.
CREATE TABLE store.calls (
    run_id INTEGER NOT NULL,
    depth TINYINT NOT NULL,
    query_no INTEGER NOT NULL,
    novel BOOLEAN NOT NULL,
    taxon_id INTEGER,
    name VARCHAR, -- only of a taxon that the benchmark does not have
    confidence DOUBLE,
    identity DOUBLE,
    consensus DOUBLE
);

-- One row per command. Classifying belongs to the run on its `reads`, and is withdrawn when that run leaves.
-- Training has no `reads` and needs no run. It is withdrawn, with its model, when the last run that shares it leaves.
CREATE TABLE store.traces (
    trace_id INTEGER PRIMARY KEY,
    benchmark_id INTEGER NOT NULL,
    classifier VARCHAR NOT NULL,
    alphabet VARCHAR NOT NULL,
    reads VARCHAR,
    stage VARCHAR NOT NULL,
    cores INTEGER,
    gpu BOOLEAN NOT NULL,
    hardware VARCHAR,
    command VARCHAR NOT NULL,
    wall_seconds DOUBLE NOT NULL,
    cpu_percent DOUBLE,
    peak_rss_bytes BIGINT,
    estimated BOOLEAN NOT NULL, -- worked out from other traces
    withdrawn BOOLEAN NOT NULL
);

CREATE TABLE store.models (
    model_id INTEGER PRIMARY KEY,
    benchmark_id INTEGER NOT NULL,
    classifier VARCHAR NOT NULL,
    alphabet VARCHAR NOT NULL,
    cores INTEGER,
    gpu BOOLEAN NOT NULL,
    hardware VARCHAR,
    bytes BIGINT NOT NULL,
    withdrawn BOOLEAN NOT NULL
);

-- The manifest entries that were imported, so that importing skips them while they stay the same.
CREATE TABLE store.imports (
    checksum VARCHAR NOT NULL, -- of the entry, its files and its benchmark
    run_id INTEGER             -- NULL for a benchmark's entry
);
