"""The command groups, and the options that several commands share."""

from collections.abc import Callable
from typing import Any

import click

from taxbench.cli.groups import Jobs

Decorator = Callable[[Any], Any]


@click.group(
    cls=Jobs,
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True, "max_content_width": 110},
)
@click.version_option(package_name="taxbench")
def cli() -> None:
    """A benchmark registry and leaderboard for classifiers of DNA barcodes.

    Start with `taxbench demo`.
    """


@cli.group("benchmark")
def benchmark_group() -> None:
    """Add, split, extend and export benchmarks."""


def together(*options: Decorator) -> Decorator:
    """Several options as one decorator."""

    def apply(command: Any) -> Any:
        for option in reversed(options):
            command = option(command)
        return command

    return apply


class Size(click.ParamType):
    name = "size"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        from taxbench.ingest.traces.measurement import size_bytes

        try:
            return size_bytes(str(value))
        except ValueError:
            self.fail(f"{value!r} is not a size such as 500M or 8G.", param, ctx)


db = click.option(
    "--db", metavar="FILE", help="The registry.  [default: $TAXBENCH_DB, else ./taxbench.duckdb]"
)
overwrite = click.option(
    "--overwrite",
    is_flag=True,
    help="Replace files that taxbench did not write. Never a registry or an input.",
)
output = click.option(
    "--output",
    type=click.Choice(["table", "tsv", "csv", "json"]),
    default="table",
    help="How to print the result.",
)
benchmark = click.option("--benchmark", metavar="NAME", required=True, help="The benchmark.")
classifier = click.option(
    "--classifier", metavar="NAME", required=True, help="The classifier's name on the leaderboard."
)
reads = click.option("--reads", metavar="NAME", help="The read set.  [default: the benchmark's first]")
alphabet = click.option(
    "--alphabet", type=click.Choice(["nt", "aa"]), help="The read set's alphabet.  [default: nt]"
)
rank = click.option("--rank", metavar="RANK", help="The rank.  [default: the lowest]")
ranks = click.option(
    "--ranks", metavar="A,B,C", help="The file's ranks, highest first, or those of them to use."
)
setting = click.option(
    "--setting",
    type=click.Choice(["AR", "FP", "MP"], case_sensitive=False),
    default="AR",
    help="As recommended, forced predictions, or missing predictions allowed.",
)
ambiguous = click.option(
    "--ambiguous",
    type=click.Choice(["homonym", "same"]),
    help="A query's name that the reference has only under another parent is another taxon, or the same one.",
)
about_benchmark = together(
    click.option("--description", metavar="TEXT", help="What the benchmark is, in a sentence."),
    click.option("--citation", metavar="TEXT", help="Whom to credit for its data."),
    click.option("--simulated", is_flag=True, help="Label its data as simulated."),
    click.option("--replace", is_flag=True, help="Replace the benchmark of this name, if it has no runs."),
)
