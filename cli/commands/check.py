import click

import taxbench
from taxbench.cli import options


@options.cli.command()
@options.db
def check(db: str | None) -> None:
    """Verify that the registry's counts agree with its calls, and that its rows refer to each other.

    \b
    taxbench check
    """
    if not (result := taxbench.check(db=db)):
        raise taxbench.TaxbenchError(str(result))
    click.echo(str(result))
