from typing import Any

import click

import taxbench
from taxbench.cli import options
from taxbench.cli.choosing import Share
from taxbench.cli.printing import say, show

CURVE = ("first", "second", "benchmark", "first_benchmark", "rank", "reads", "alphabet", "db")


@options.cli.command("two-step")
@click.argument("first")
@click.argument("second")
@options.benchmark
@click.option("--first-benchmark", metavar="NAME", help="Where FIRST is, if it used another reference.")
@click.option("--rank", metavar="RANK", help="The rank at which FIRST must be sure.  [default: the lowest]")
@click.option("--threshold", type=Share(), help="How sure it must be.  [default: its own threshold]")
@click.option("--when", metavar="CONDITION", help='Instead of a threshold, such as "identity >= 99".')
@click.option(
    "--second-when", metavar="CONDITION", help="What the calls of SECOND must meet, from that rank down."
)
@click.option("--classifier", metavar="NAME", help="The derived run's name.  [default: FIRST then SECOND]")
@options.reads
@options.alphabet
@click.option(
    "--curve", is_flag=True, help="Store nothing, and list the accuracy and cost at every threshold."
)
@click.option("--replace", is_flag=True, help="Replace the derived run that has this name.")
@click.option("--dry-run", is_flag=True, help="Score it, and store nothing.")
@options.output
@options.db
def two_step(output: str, curve: bool, **arguments: Any) -> None:
    """Derive a run that uses FIRST where it is sure and SECOND for the rest, and score it.

    \b
    taxbench two-step SINTAX "EPA-ng phyl" --benchmark taxclass-coi --threshold 0.8
    taxbench two-step BLAST BLAST --first-benchmark local --benchmark world --when "identity >= 99"
    """
    if curve:
        if any(arguments[name] is not None for name in ("threshold", "when", "second_when")):
            raise click.UsageError("--curve tries every threshold, so it takes no threshold or condition.")
        show(taxbench.two_step_curve(**{name: arguments[name] for name in CURVE}), output)
        return
    found = taxbench.two_step(**arguments)
    say(found)
    state = (
        "Dry run: nothing was stored"
        if arguments["dry_run"]
        else "Stored"
        if found.changed
        else "Already there"
    )
    say(f"{state}. Under AR, beside each step alone:")
    show(found.standing, output)
