import sys
from itertools import chain

import click

from taxbench.cli import options
from taxbench.common.tables import write_table


@options.cli.command()
@click.argument("query")
@click.option("--allow-files", is_flag=True, help="Let the query read and write other files.")
@options.output
@options.db
def sql(query: str, allow_files: bool, output: str, db: str | None) -> None:
    """Run a read-only query. With - it is read from standard input.

    \b
    taxbench sql "SHOW TABLES"
    taxbench sql "FROM metrics WHERE rank = 'genus' AND metric = 'accuracy'" --output tsv
    """
    from taxbench.registry.query import execute

    with execute(sys.stdin.read() if query == "-" else query, db=db, allow_files=allow_files) as result:
        rows = chain.from_iterable(iter(lambda: result.fetchmany(10_000), []))
        write_table([column[0] for column in result.description], rows, output, sys.stdout)
