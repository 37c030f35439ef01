"""How fast `recommend` and `apply` are, and how well the recommendations hold.

python perf/recommend.py REGISTRY [speed] [promise] [study] [glm]

REGISTRY holds the novel-taxa study: see `taxbench import taxclass`.
"""

import sys
import tempfile
from pathlib import Path

import measure
import numpy as np
import pandas as pd

import taxbench
from taxbench.registry.quoting import literal

SEEDS, MAX_ERROR, TRIALS = 20, 0.1, 1000

# The most names that any threshold of any run gives on the held-out queries, within the tolerated error.
HINDSIGHT = """
SELECT coalesce(max(named), 0) FROM (
    SELECT sum(count(*)) OVER stricter AS named, sum(count(*) FILTER (NOT correct)) OVER stricter AS wrong
    FROM names JOIN held_out USING (query_id)
    GROUP BY classifier, score
    WINDOW stricter AS (PARTITION BY classifier ORDER BY score DESC)
) WHERE wrong <= named * ?
"""


def speed(db: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        rules, calls = Path(scratch, "rules.toml"), Path(scratch, "simulated.sintax")
        ask = ["recommend", "--db", db, "--benchmark", "taxclass-coi", "--max-error", 0.2]
        print(measure.taxbench(*ask), " recommend, all runs of taxclass-coi (target 3 s)")
        measure.taxbench(*ask, "--classifier", "SINTAX", "--save", rules)
        write_sintax(calls, 1_000_000)
        print(measure.taxbench("apply", rules, calls), " apply, a million queries (target 15 s)")


def write_sintax(path: Path, queries: int) -> None:
    """Simulated output for 50,000 species at seven ranks."""
    random = np.random.default_rng(0)
    lineages = [
        ",".join(
            f"{rank}:{rank.upper()}taxon{species // 4 ** (6 - i)}x(%.2f)" for i, rank in enumerate("kpcofgs")
        )
        for species in range(50_000)
    ]
    with path.open("w") as file:
        for number, species in enumerate(random.integers(len(lineages), size=queries)):
            scores = tuple(np.sort(random.random(7) ** 0.3)[::-1])
            file.write(f"read{number}\t{lineages[species] % scores}\t+\n")


def promise(db: str) -> None:
    sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
    from support.simulated_errors import SCENARIOS, trials

    print(f"Simulated, {TRIALS} trials each at 95% confidence: the promise was broken in, and made in")
    for name, scenario in SCENARIOS.items():
        broken, promised = trials(scenario, TRIALS)
        print(f"{broken:7.1%} {promised:7.1%}  {name}")


def study(db: str) -> None:
    import duckdb

    summary, runs = [], []
    for benchmark in ("taxclass-coi", "taxclass-its"):
        for rank in ("family", "genus", "species"):
            names = taxbench.sql(
                "SELECT classifier, query_id, correct, coalesce(confidence, identity, 100) AS score"
                f" FROM outcomes WHERE benchmark = {literal(benchmark)} AND rank = {literal(rank)}"
                " AND reads = 'full' AND alphabet = 'nt' AND setting = 'FP' AND call = 'named'",
                db=db,
            )
            connection = duckdb.connect()
            connection.from_df(names).create("names")
            for max_error in (MAX_ERROR / 2, MAX_ERROR, MAX_ERROR * 2):
                keys = {"benchmark": benchmark, "rank": rank, "max_error": max_error}
                for seed in range(SEEDS):
                    found = taxbench.recommend(**keys, seed=seed, db=db)
                    connection.register("held_out", pd.DataFrame({"query_id": found.held_out_queries}))
                    [(most,)] = connection.execute(HINDSIGHT, [max_error]).fetchall()
                    error, named = found.choice.held_out if found.reaches else (None, 0)
                    hindsight = most / len(found.held_out_queries)
                    summary.append(
                        keys
                        | {"reaches": found.reaches, "error": error, "named": named, "hindsight": hindsight}
                    )
                    runs.append(found.table.assign(**keys))
    best = pd.DataFrame(summary).astype({"error": float}).groupby(list(keys), sort=False).mean()
    print(
        f"The best choice on held-out genera, as means of {SEEDS} splits. One with no answer names nothing."
    )
    print(best.assign(ratio=best["named"] / best["hindsight"]).round(3).to_string())

    table = pd.concat(runs).astype({"customary_threshold": float, "threshold": float})
    reached = table[table["reaches"]].groupby([*keys, "classifier"])["held_out_error"].agg(["mean", "size"])
    over = reached[reached["mean"] > reached.index.get_level_values("max_error")]
    print(f"\nRuns over the target on average: {len(over)} of {len(reached)}\n{over.to_string()}")

    table = table[table["customary_threshold"].notna() & (table["max_error"] == MAX_ERROR)]
    columns = ["reaches", "threshold", "named", "held_out_error", *table.filter(like="customary")]
    print(f"\nAgainst customary thresholds, at {MAX_ERROR:.0%}. A run that falls short shows its nearest.")
    print(table.groupby(["benchmark", "rank", "classifier"])[columns].mean().round(3).to_string())


def glm(db: str) -> None:
    import statsmodels.api as sm

    for classifier, score in [("SINTAX", "confidence"), ("BLAST top hit", "identity")]:
        found = taxbench.calibrate(benchmark="taxclass-coi", classifier=classifier, ranks="species", db=db)
        rows = taxbench.sql(
            "FROM outcomes WHERE benchmark = 'taxclass-coi' AND reads = 'full' AND alphabet = 'nt'"
            " AND setting = 'FP' AND rank = 'species' AND call = 'named' AND classifier = ?",
            [classifier],
            db=db,
        )
        rows = rows[~rows["query_id"].isin(found.held_out_queries)]
        model = sm.GLM(rows["correct"].astype(float), sm.add_constant(rows[score]), sm.families.Binomial())
        gap = abs(found.coefficients["estimate"] / model.fit(tol=1e-12).params.to_numpy() - 1).max()
        print(f"GLM of {classifier}: largest relative difference from statsmodels {gap:.1e}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (speed, promise, study, glm)}
    for name in sys.argv[2:] or parts:
        parts[name](sys.argv[1])
