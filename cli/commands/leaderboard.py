import sys
from typing import Any

from taxbench.cli import options
from taxbench.cli.printing import say
from taxbench.common.tables import write_table


@options.cli.command()
@options.benchmark
@options.rank
@options.reads
@options.alphabet
@options.setting
@options.output
@options.db
def leaderboard(output: str, **choice: Any) -> None:
    """List the classifiers on a benchmark, best first.

    \b
    taxbench leaderboard --benchmark taxclass-its --rank genus --reads short
    """
    from taxbench.reports.leaderboard import standings

    found = standings(**choice)
    say(found.title)
    write_table(found.columns, found.rows, output, sys.stdout)
