import click

import taxbench
from taxbench.cli import options
from taxbench.cli.printing import say

# Every command takes --db, so that a script can add it to each.
unused_db = click.option("--db", hidden=True, expose_value=False)


@options.cli.command()
@click.argument("folder", metavar="DIR")
@click.option(
    "--source", metavar="URL", help="Where its workflows install taxbench from.  [default: as this copy was]"
)
@unused_db
def init(folder: str, source: str | None) -> None:
    """Make a repository for a public board, with its guide and GitHub workflows.

    \b
    taxbench init board --source git+https://github.com/OWNER/taxbench@COMMIT
    """
    say(f"Made {taxbench.init_board(folder, source=source)}. Its README.md says what to do next.")


@options.cli.command()
@click.argument("folder", metavar="[DIR]", default=".")
@click.option(
    "--base", metavar="DIR|REV", help="The board before: a folder or a git revision.  [default: main]"
)
@click.option("--replace", is_flag=True, help="Approve changes to what is already on the board.")
@click.option(
    "--onto", metavar="FILE", help="A registry with the board's other benchmarks and runs. It is copied."
)
@unused_db
def preview(folder: str, base: str | None, replace: bool, onto: str | None) -> None:
    """Validate a board's repository and show what its changes do, as the check of a pull request does.

    It changes no registry.

    \b
    taxbench preview --base origin/main
    """
    result = taxbench.preview_board(folder, base=base, replace=replace, onto=onto)
    click.echo(str(result))
    if result.problems:
        raise taxbench.TaxbenchError("the submission is not valid.")
    if not result:
        raise taxbench.TaxbenchError("a maintainer must approve these changes, as --replace does.")
