from typing import Any

import click

import taxbench
from taxbench.cli import options
from taxbench.cli.printing import say


@options.benchmark_group.command()
@click.argument("name")
@click.option("--off", is_flag=True, help="Let the site show its truth again.")
@click.option(
    "--description", metavar="TEXT", help="A new description, if the old one names a held-out taxon."
)
@options.db
def private(name: str, off: bool, **arguments: Any) -> None:
    """Keep the truth of a stored benchmark off the site.

    \b
    taxbench benchmark private its
    """
    names = ", ".join(taxbench.set_private_truth(name, private=not off, **arguments))
    say(f"The truth of {names} is {'no longer private' if off else 'private'}. Build the site again.")
