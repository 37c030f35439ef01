from typing import Any

import click

import taxbench
from taxbench.cli import options
from taxbench.cli.commands.run import classifier_options, machine_options
from taxbench.cli.overall import print_overall
from taxbench.cli.printing import say, show

BRIEF = ["benchmark", "version", "marker", "design", "reads", "added", "licence"]


@options.cli.group()
def suite() -> None:
    """Add the standard benchmarks, run classifiers on them, and submit the results."""


@suite.command("list")
@options.output
@options.db
def list_(output: str, db: str | None) -> None:
    """List the suite's benchmarks. TSV, CSV and JSON add their descriptions, citations and checksums.

    \b
    taxbench suite list
    """
    table = taxbench.list_suite(db=db)
    show(table[BRIEF] if output == "table" else table, output)


@suite.command()
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.option("--from", "folder", metavar="DIR", help="Take the files from this folder, and download none.")
@click.option("--mirror", metavar="URL", help="A server that has GitHub's raw files at the same paths.")
@options.db
def add(names: tuple[str, ...], **arguments: Any) -> None:
    """Download the named benchmarks, or all, and add them to the registry.

    \b
    taxbench suite add
    taxbench suite add 12s-fish mock-12s --from downloads
    """
    say(taxbench.add_suite(names, **arguments))


@suite.command()
@click.option(
    "--benchmark",
    "benchmarks",
    metavar="NAME",
    multiple=True,
    help="A benchmark; may be repeated.  [default: all]",
)
@classifier_options
@machine_options
@options.output
@options.db
def run(classifiers: tuple[str, ...], output: str, **arguments: Any) -> None:
    """Run classifiers on the suite's benchmarks, and show where they stand overall.

    \b
    taxbench suite run novelty sintax my-tool.toml --threads 8
    """
    taxbench.run_suite(classifiers, **arguments)
    print_overall(output=output, db=arguments["db"])


@suite.command()
@click.argument("classifier")
@click.option("--out", default=".", metavar="DIR", help="A clone of the board.")
@click.option(
    "--tuned-on", metavar="NAME", multiple=True, help="A benchmark that its defaults were chosen on."
)
@click.option(
    "--pull-request", is_flag=True, help="Push it on a branch of its own, and propose that with gh."
)
@click.option("--overwrite", is_flag=True, help="Replace files of its folder that were edited.")
@options.db
def submit(classifier: str, **arguments: Any) -> None:
    """Write a classifier's calls and costs into a board's submissions/, for a pull request.

    \b
    taxbench suite submit my_method --pull-request
    """
    say(taxbench.submit_suite(classifier, **arguments))
