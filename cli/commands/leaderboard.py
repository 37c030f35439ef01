import sys
from typing import Any

import click
from click.core import ParameterSource

from taxbench.cli import options
from taxbench.cli.mixing import novel_share
from taxbench.cli.overall import print_overall
from taxbench.cli.printing import say
from taxbench.common.tables import write_table

# What a person reads. The formats for programs have every column, under the view's names.
ACCURACIES = {"known": "observed_accuracy", "novel": "novel_accuracy", "all": "accuracy"}
SHARES = {"right names": "right_names", "wrong names": "wrong_names"}
PLACED = (
    {"accuracy": "balanced_accuracy", "low": "balanced_low", "high": "balanced_high"} | ACCURACIES | SHARES
)
UNPLACED = SHARES | {"coverage": "coverage"} | ACCURACIES
COMMUNITY = {
    "#": "position", "classifier": "classifier", "TAR": "taxon_accuracy", "TDR": "taxon_detection",
    "Bray-Curtis": "bray_curtis", "found/expected": "richness_ratio", "right names": "name_accuracy",
    "unnamed reads": "unnamed_share",
}  # fmt: skip


@options.cli.command()
@click.option("--benchmark", metavar="NAME", help="The benchmark.")
@click.option("--overall", is_flag=True, help="List the classifiers over all benchmarks instead.")
@click.option("--untuned", is_flag=True, help="With --overall, leave out benchmarks that any was tuned on.")
@options.rank
@options.reads
@options.alphabet
@options.setting
@novel_share
@options.output
@options.db
def leaderboard(overall: bool, untuned: bool, output: str, db: str | None, **choice: Any) -> None:
    """List the classifiers on a benchmark, best first.

    \b
    taxbench leaderboard --benchmark taxclass-its --rank genus --reads short
    taxbench leaderboard --benchmark taxclass-its --novel-share 0.2
    taxbench leaderboard --overall
    """
    if overall:
        source = click.get_current_context().get_parameter_source
        if given := [name for name in choice if source(name) is ParameterSource.COMMANDLINE]:
            raise click.UsageError(f"--{given[0].replace('_', '-')} cannot be given with --overall.")
        print_overall(untuned=untuned, output=output, db=db)
    elif untuned or choice["benchmark"] is None:
        raise click.UsageError("--untuned needs --overall." if untuned else "Give --benchmark, or --overall.")
    else:
        _print_benchmark(output, db=db, **choice)


def _print_benchmark(output: str, **choice: Any) -> None:
    from taxbench.reports.leaderboard import places, standings

    found = standings(**choice)
    say("\n".join([found.title, *found.notes]))
    if output != "table":
        write_table(found.columns, found.cells, output, sys.stdout)
        return
    if found.mock:
        rows = [[row[column] for column in COMMUNITY.values()] for row in found.rows]
        write_table(list(COMMUNITY), rows, output, sys.stdout)
        return
    shown = UNPLACED if choice["setting"] == "MP" else PLACED
    rows = [
        [
            row["position"],
            places(row["place"], row["worst_place"]),
            f"{row['classifier']} (derived)" if row["derived"] else row["classifier"],
            *(row[column] for column in shown.values()),
        ]
        for row in found.rows
    ]
    write_table(["#", "place", "classifier", *shown], rows, output, sys.stdout)
