"""`python perf/suite_results.py REGISTRY`: the tables of docs/validation/suite.md."""

import sys

import pandas as pd

import taxbench

CELLS = "SELECT classifier, benchmark, 100 * score AS score FROM overall_cells WHERE result = 'scored'"
TOTALS = """
SELECT classifier, CASE WHEN benchmarks_scored = benchmarks
    THEN format('{:.1f} ({:.1f} to {:.1f})', 100 * score, 100 * low, 100 * high) END AS overall
FROM overall ORDER BY position
"""
# CPU time, unlike elapsed time, changes little on a shared machine.
COSTS = """
WITH used AS (
    SELECT classifier, sum(wall_seconds * cpu_percent) AS cpu, max(peak_rss_bytes) / 1e9 AS GB
    FROM resources SEMI JOIN (FROM overall_benchmarks WHERE weight > 0) USING (benchmark)
    WHERE coalesce(reads, 'full') = 'full'
    GROUP BY ALL
)
SELECT classifier, cpu / (SELECT cpu FROM used WHERE classifier = 'sintax') AS CPU, GB
FROM used SEMI JOIN (FROM overall WHERE benchmarks_scored = benchmarks) USING (classifier)
"""
MOCKS = """
SELECT classifier, benchmark || ', ' || rank AS place,
    format('{:.0f} / {:.0f}', 100 * taxon_accuracy, 100 * taxon_detection) AS cell
FROM community_means WHERE rank = 'genus' OR rank = 'species' AND marker = '12S'
"""
LOSSES = """
SELECT benchmark, reads, rank, ours.place, 100 * ours.balanced_accuracy AS novelty,
    arg_max(best.classifier, best.balanced_accuracy) AS best, 100 * max(best.balanced_accuracy) AS its_score
FROM leaderboard AS ours
JOIN leaderboard AS best USING (benchmark, alphabet, reads, rank, setting)
WHERE setting = 'AR' AND ours.classifier = 'novelty' AND best.balanced_accuracy > ours.balanced_accuracy
    AND (benchmark, rank) IN (SELECT (benchmark, unnest(ranks)) FROM overall_benchmarks)
GROUP BY ALL ORDER BY ALL
"""
KNOWN = """
SELECT benchmark, 100 * any_value(observed_accuracy) FILTER (classifier = 'novelty') AS novelty,
    arg_max(classifier, observed_accuracy) AS best, 100 * max(observed_accuracy) AS its_score
FROM leaderboard
WHERE setting = 'AR'
    AND (benchmark, reads, rank) IN (SELECT (benchmark, reads, ranks[-1]) FROM overall_benchmarks)
GROUP BY ALL ORDER BY ALL
"""


def show(table: pd.DataFrame) -> None:
    print("| " + " | ".join(table.columns) + " |\n" + "|---" * table.shape[1] + "|")
    for row in table.itertuples(index=False):
        cells = ("" if pd.isna(each) else f"{each:.1f}" if isinstance(each, float) else each for each in row)
        print("| " + " | ".join(map(str, cells)) + " |")
    print()


def main(db: str) -> None:
    cells, totals, costs, mocks, losses, known = (
        taxbench.sql(query, db=db) for query in (CELLS, TOTALS, COSTS, MOCKS, LOSSES, KNOWN)
    )
    scores = cells.pivot(index="classifier", columns="benchmark", values="score")
    show(totals.join(scores, on="classifier").merge(costs, how="left"))
    show(
        totals[["classifier"]].merge(
            mocks.pivot(index="classifier", columns="place", values="cell").reset_index()
        )
    )
    show(losses)
    show(known)


if __name__ == "__main__":
    main(sys.argv[1])
