"""What a site may publish of a benchmark whose truth is private.

A contributor knows their own calls, so any count over a few queries tells them about those queries. Such a
benchmark therefore keeps only pooled counts: none by confidence, fold, group, weight, identity or taxon.
"""

from duckdb import DuckDBPyConnection

from taxbench.registry.definitions import public_views
from taxbench.registry.mixes import BALANCED
from taxbench.registry.quoting import identifier

FEWEST_QUERIES = 5
PRIVATE = "benchmark IN (SELECT name FROM store.benchmarks WHERE private_truth)"
FEW = f"BETWEEN 1 AND {FEWEST_QUERIES - 1}"

# The views that keep their rows, besides the leaderboards. A view that is not listed keeps none.
POOLED = (
    *("audit_ranks", "audit_summary", "audits", "benchmark_notes", "benchmarks", "intervals", "metrics"),
    *("novelty_counts", "overlap", "read_sets", "resources", "run_flags", "run_history", "runs"),
    *("overall_benchmarks", "overall_cells"),
)
# A split's parameters would repeat it. A checksum, or all the digits of an interval, would confirm a guess.
BLANKING = f"""
UPDATE temp.benchmarks SET parameters = NULL, checksum = '' WHERE {PRIVATE};
UPDATE temp.read_sets SET checksum = '' WHERE {PRIVATE};
UPDATE temp.runs SET benchmark_checksum = '' WHERE {PRIVATE};
UPDATE temp.run_history SET benchmark_checksum = '', log = NULL WHERE {PRIVATE};
UPDATE temp.metrics SET numerator = NULL, denominator = NULL, value = NULL
WHERE {PRIVATE} AND denominator {FEW};
UPDATE temp.intervals
SET numerator = NULL, denominator = NULL, value = NULL, low = NULL, high = NULL,
    standard_error = NULL, taxa = NULL
WHERE {PRIVATE} AND denominator {FEW};
UPDATE temp.intervals
SET low = floor(low * 1000) / 1000, high = ceil(high * 1000) / 1000, standard_error = round(standard_error, 3)
WHERE {PRIVATE};

-- The leaderboards take their accuracies from what is left.
UPDATE temp.mixes
SET accuracy = kept.accuracy, low = kept.low, high = kept.high,
    observed_accuracy = kept.observed_accuracy, novel_accuracy = kept.novel_accuracy,
    balanced_accuracy = if(setting = 'MP' OR queries {FEW}, NULL, balanced_accuracy),
    balanced_low = if(queries {FEW}, NULL, floor(balanced_low * 1000) / 1000),
    balanced_high = if(queries {FEW}, NULL, ceil(balanced_high * 1000) / 1000)
FROM (
    SELECT (benchmark, alphabet, reads, classifier, setting, rank) AS entry,
        max(value) FILTER (partition = 'all') AS accuracy,
        max(low) FILTER (partition = 'all') AS low,
        max(high) FILTER (partition = 'all') AS high,
        max(value) FILTER (partition = 'observed_everywhere') AS observed_accuracy,
        max(value) FILTER (partition = 'novel_anywhere') AS novel_accuracy
    FROM temp.intervals
    WHERE {PRIVATE} AND metric = 'accuracy'
    GROUP BY ALL
) AS kept
WHERE entry = (benchmark, alphabet, reads, classifier, setting, rank);
CREATE OR REPLACE TEMP TABLE leaderboard AS
SELECT * EXCLUDE (asked_share) FROM mixes WHERE asked_share = {BALANCED};
"""


def withhold_private_truth(connection: DuckDBPyConnection) -> None:
    """Cover each public view with a temporary one of the same name that is safe to publish.

    The leaderboards must be in the tables of `store_mixes` already.
    """
    query = "SELECT current_database(), EXISTS (FROM store.benchmarks WHERE private_truth)"
    [(registry, any_private)] = connection.execute(query).fetchall()
    if not any_private:
        return
    schema = f"{identifier(registry)}.main"
    # All are copied before any is covered, since views read each other.
    for view in POOLED:
        connection.execute(f"CREATE TEMP TABLE pooled_{view} AS FROM {schema}.{view}")
    for view in POOLED:
        connection.execute(f"ALTER TABLE temp.pooled_{view} RENAME TO {view}")
    connection.execute(BLANKING)
    for view in set(public_views()) - {*POOLED, "leaderboard"}:
        if "benchmark" in connection.sql(f"FROM {schema}.{view}").columns:
            connection.execute(f"CREATE TEMP VIEW {view} AS FROM {schema}.{view} WHERE NOT {PRIVATE}")
