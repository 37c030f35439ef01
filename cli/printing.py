"""Results go to standard output, and messages to standard error."""

import sys
from typing import TYPE_CHECKING

import click

from taxbench.common.tables import write_table

if TYPE_CHECKING:
    import pandas as pd


def say(message: object) -> None:
    click.echo(str(message), err=True)


def show(table: "pd.DataFrame", output: str = "table") -> None:
    rows = table.astype(object).where(table.notna(), None).itertuples(index=False)
    write_table(list(table.columns), rows, output, sys.stdout)
