from typing import TYPE_CHECKING, Any

import click

import taxbench
from taxbench.cli import options
from taxbench.cli.choosing import Share, model_options
from taxbench.cli.printing import say, show

if TYPE_CHECKING:
    from taxbench.analysis.calibrate import Calibration
    from taxbench.analysis.rules import Rules


def _by_rank(joint: str) -> Any:
    def parse(context: click.Context, option: click.Parameter, texts: tuple[str, ...]) -> dict[str, str]:
        rules: dict[str, str] = {}
        for rank, colon, condition in (text.partition(":") for text in texts):
            if not colon:
                raise click.BadParameter('Give a rank and a condition, such as "species: identity >= 99".')
            before = rules.get(rank := rank.strip().lower())
            rules[rank] = f"({before.strip()}) {joint} ({condition.strip()})" if before else condition
        return rules

    return parse


def _finish(found: "Rules | Calibration", figure: str | None, save: str | None, overwrite: bool) -> None:
    if figure:
        taxbench.draw_models(found, figure, overwrite=overwrite, inputs=found.rule_set.inputs)
    if save:
        found.save(save, overwrite=overwrite)


@options.cli.command()
@model_options
@click.option("--depth", type=int, default=3, metavar="N", help="The most questions on a path of the tree.")
@click.option(
    "--leaf-error", type=Share(), default=0.5, help="The share of wrong names that a kept leaf may have."
)
@click.option(
    "--keep",
    metavar="'RANK: CONDITION'",
    multiple=True,
    callback=_by_rank("and"),
    help="Instead of a tree: keep only such names. Repeatable.",
)
@click.option(
    "--discard",
    metavar="'RANK: CONDITION'",
    multiple=True,
    callback=_by_rank("or"),
    help="Instead of a tree: discard such names. Repeatable.",
)
@click.option("--from", "file", metavar="FILE", help="Instead of a tree: the rules in this file.")
@options.output
@options.db
def rules(output: str, figure: str | None, save: str | None, overwrite: bool, **arguments: Any) -> None:
    """Fit a tree of which names are right, or judge your own rules: right, wrong and unassigned.

    \b
    taxbench rules --benchmark its2 --classifier BLAST --rank species --figure tree.svg --save tree.toml
    taxbench rules --benchmark its2 --classifier BLAST --discard "genus: consensus < 40 and identity < 98.5"
    """
    found = taxbench.rules(**arguments)
    click.echo(f"{found}\n", err=output != "table")
    show(found.outcomes, output)
    _finish(found, figure, save, overwrite)


@options.cli.command()
@model_options
@click.option("--min-probability", type=Share(), default=0.5, help="Discard the names that are less likely.")
@click.option(
    "--show",
    "table",
    type=click.Choice(["coefficients", "outcomes"]),
    default="coefficients",
    help="The table to print: the models, or right, wrong and unassigned.",
)
@options.output
@options.db
def calibrate(
    output: str, table: str, figure: str | None, save: str | None, overwrite: bool, **arguments: Any
) -> None:
    """Fit a binomial GLM that turns scores into the probability that a name is right.

    \b
    taxbench calibrate --benchmark taxclass-coi --classifier SINTAX --figure glm.svg --save sintax.toml
    """
    found = taxbench.calibrate(**arguments)
    say(found)
    show(getattr(found, table), output)
    _finish(found, figure, save, overwrite)
