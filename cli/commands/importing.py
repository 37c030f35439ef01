import click

import taxbench
from taxbench.cli import options
from taxbench.cli.printing import say


@options.cli.command("import")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@click.option("--replace", is_flag=True, help="Let the study change runs and descriptions that are stored.")
@click.option("--dry-run", is_flag=True, help="Check the study, and store nothing.")
@options.db
def import_(paths: tuple[str, ...], replace: bool, dry_run: bool, db: str | None) -> None:
    """Import a study: all of it, or nothing and a list of its problems.

    \b
    taxbench import PATH            a manifest, or a folder of them
    taxbench import taxclass DIR    a checkout of jorsholm/taxclass
    """
    if paths[0] != "taxclass" or len(paths) != 2:
        say(taxbench.import_study(paths, replace=replace, dry_run=dry_run, db=db))
    elif dry_run:
        raise click.UsageError("--dry-run is for manifests.")
    else:
        say(taxbench.import_taxclass(paths[1], replace=replace, db=db))


@options.cli.command()
@click.option("--out", required=True, metavar="DIR", help="A new or empty folder.")
@options.db
def export(out: str, db: str | None) -> None:
    """Write the whole registry, truth included, as a study that `import` reads back.

    \b
    taxbench export --out study
    """
    say(taxbench.export_study(out, db=db))
