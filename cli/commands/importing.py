import click

import taxbench
from taxbench.cli import options
from taxbench.cli.printing import say


@options.cli.command("import")
@click.argument("kind", type=click.Choice(["taxclass"]))
@click.argument("folder")
@click.option("--replace", is_flag=True, help="Replace runs whose files have changed.")
@options.db
def import_(kind: str, folder: str, replace: bool, db: str | None) -> None:
    """Import a study.

    \b
    taxbench import taxclass DIR    a checkout of jorsholm/taxclass
    """
    say(taxbench.import_taxclass(folder, replace=replace, db=db))
