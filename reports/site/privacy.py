"""What a site may publish of a benchmark whose truth is private.

A contributor knows their own calls, so any count over a few queries tells them about those queries. Such a
benchmark therefore keeps only pooled counts: none by confidence, fold, group, weight, identity or taxon.
"""

from duckdb import DuckDBPyConnection

from taxbench.registry.definitions import public_views
from taxbench.registry.quoting import identifier

FEWEST_QUERIES = 5
PRIVATE = "benchmark IN (SELECT name FROM store.benchmarks WHERE private_truth)"
FEW = f"BETWEEN 1 AND {FEWEST_QUERIES - 1}"

# The views that keep their rows, each with what is blanked in them. A view that is not listed keeps none.
# A split's parameters would repeat it, and a checksum would confirm a guess at the truth.
POOLED = {
    **dict.fromkeys(("audit_ranks", "audit_summary", "audits", "benchmark_notes")),
    **dict.fromkeys(("novelty_counts", "overlap", "resources", "run_flags")),
    "benchmarks": "parameters = NULL, checksum = '' WHERE true",
    "read_sets": "checksum = '' WHERE true",
    "runs": "benchmark_checksum = '' WHERE true",
    "run_history": "benchmark_checksum = '', log = NULL WHERE true",
    "metrics": f"numerator = NULL, denominator = NULL, value = NULL WHERE denominator {FEW}",
    "intervals": "numerator = NULL, denominator = NULL, value = NULL, low = NULL, high = NULL,"
    f" standard_error = NULL, taxa = NULL WHERE denominator {FEW}",
}
# The columns of a leaderboard that would give away a blanked accuracy, by its partition.
ON_LEADERBOARDS = {
    "all": ("accuracy", "low", "high", "balanced_low", "balanced_high"),
    "observed_everywhere": ("observed_accuracy",),
    "novel_anywhere": ("novel_accuracy",),
}
BLANK_LEADERBOARD = """
UPDATE temp.{table} SET {blanks},
    balanced_accuracy = if(setting = 'MP' OR queries {few}, NULL, balanced_accuracy)
WHERE (benchmark, alphabet, reads, classifier, setting, rank) IN (
    SELECT (benchmark, alphabet, reads, classifier, setting, rank) FROM temp.intervals
    WHERE metric = 'accuracy' AND partition = '{partition}' AND denominator IS NULL
)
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
    for view, blanking in POOLED.items():
        connection.execute(f"ALTER TABLE temp.pooled_{view} RENAME TO {view}")
        if blanking:
            connection.execute(f"UPDATE temp.{view} SET {blanking} AND {PRIVATE}")
    for view in set(public_views()) - {*POOLED, "leaderboard"}:
        if "benchmark" in connection.sql(f"FROM {schema}.{view}").columns:
            connection.execute(f"CREATE TEMP VIEW {view} AS FROM {schema}.{view} WHERE NOT {PRIVATE}")
    for table in ("leaderboard", "mixes"):
        for partition, columns in ON_LEADERBOARDS.items():
            blanks = ", ".join(f"{column} = NULL" for column in columns)
            connection.execute(
                BLANK_LEADERBOARD.format(table=table, blanks=blanks, partition=partition, few=FEW)
            )
