import json
from typing import Any

import click

import taxbench
from taxbench.cli import options
from taxbench.cli.printing import say, show


def _as_options(context: click.Context, parameter: click.Parameter, given: tuple[str, ...]) -> dict[str, Any]:
    values = {}
    for key, _, text in (each.partition("=") for each in given):
        if not text:
            raise click.BadParameter(f'"{key}" has no value. Write it as NAME=VALUE.')
        try:
            value = json.loads(text.lower())
        except ValueError:
            value = text
        values[key.replace("-", "_")] = value if isinstance(value, int | float) else text
    return values


classifier_option = click.option(
    "--option",
    "options",
    metavar="NAME=VALUE",
    multiple=True,
    callback=_as_options,
    help="A setting, for the classifiers that have it; may be repeated.",
)
classifier_options = options.together(
    click.argument("classifiers", nargs=-1, required=True),
    click.option(
        "--reads", metavar="NAME", multiple=True, help="A read set; may be repeated.  [default: all]"
    ),
    click.option("--name", metavar="NAME", help="The classifier's name on the leaderboard."),
    classifier_option,
    click.option(
        "--method",
        "methods",
        metavar="NAME",
        multiple=True,
        help="For a search: store only this method's calls.",
    ),
    click.option(
        "--time-limit",
        type=click.FloatRange(0, min_open=True),
        metavar="SECONDS",
        help="Stop a stage of a fold that takes longer, and record the run as failed.",
    ),
)
run_options = options.together(
    options.benchmark,
    options.alphabet,
    classifier_options,
    click.option("--identities", metavar="LIST", help="For a search: the least identities, as for submit."),
)
machine_options = options.together(
    click.option(
        "--threads", type=click.IntRange(1), default=1, metavar="N", help="The cores for each tool."
    ),
    click.option("--replace", is_flag=True, help="Run again what is stored, and replace it."),
    click.option(
        "--work", metavar="DIR", help="Where unfinished work is kept.  [default: your cache folder]"
    ),
)


@options.cli.command()
@run_options
@machine_options
@options.output
@options.db
def run(classifiers: tuple[str, ...], output: str, **arguments: Any) -> None:
    """Train and run classifiers, measure them, and store their results.

    Each is built in, has a shipped recipe, or is a recipe of your own in a .toml file.

    \b
    taxbench run kmer-top-hit naive-bayes --benchmark its
    taxbench run sintax blast my-tool.toml --benchmark its --threads 8
    """
    show(taxbench.run(classifiers, **arguments), output)


@options.cli.command()
@run_options
@click.option(
    "--cores",
    type=click.IntRange(1),
    multiple=True,
    default=[1],
    metavar="N",
    help="A core count; may be repeated.",
)
@click.option("--out", metavar="DIR", required=True, help="A new folder for the workflow.")
@options.db
def workflow(classifiers: tuple[str, ...], **arguments: Any) -> None:
    """Write a Snakemake workflow, with a job for each classifier, core count and fold.

    \b
    taxbench workflow sintax blast --benchmark its --cores 1 --cores 8 --out flow
    (cd flow && snakemake --cores 8) && taxbench import flow/results
    """
    from taxbench.classifiers.workflow import write_workflow

    jobs = write_workflow(classifiers, **arguments)
    say(f"Wrote {jobs} job(s). Run snakemake in {arguments['out']}, then import its folder results.")


@options.cli.command()
@options.output
def recipes(output: str) -> None:
    """List the classifiers that can be run by name, with their options.

    \b
    taxbench recipes
    """
    from taxbench.classifiers.catalogue import recipes

    show(recipes(), output)
