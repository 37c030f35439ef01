from typing import Any

import click

import taxbench
from taxbench.cli import options
from taxbench.cli.printing import say, show
from taxbench.cli.reading import prediction_options
from taxbench.cli.tracing import trace_options
from taxbench.common.wording import counted

about_options = options.together(
    click.option("--tool", metavar="NAME", help="The program behind the classifier."),
    click.option("--version", metavar="TEXT", help="Its version."),
    click.option("--category", metavar="TEXT", help="Such as similarity, composition or probabilistic."),
    click.option("--description", metavar="TEXT", help="What it does, in a sentence."),
    click.option("--citation", metavar="TEXT", help="What to cite."),
    click.option("--url", metavar="URL", help="Its home page."),
    click.option("--language", metavar="TEXT", help="What it is written in."),
    click.option(
        "--can-say-novel/--cannot-say-novel", default=None, help="Whether it tells novel from uncertain."
    ),
    click.option("--outside-information", metavar="TEXT", help="What it was given beside the reference."),
)


@options.cli.command()
@click.argument("file")
@options.benchmark
@options.classifier
@options.reads
@options.alphabet
@click.option(
    "--threshold",
    type=float,
    metavar="X",
    help="The recommended confidence, from 0 to 1. In a file with none, the identity or the consensus.",
)
@click.option("--cut", is_flag=True, help="The file has already lost its calls under a threshold.")
@click.option("--outside-taxonomy", is_flag=True, help="Read names that the reference lacks as novel calls.")
@click.option("--synonyms", metavar="FILE", help="A table that turns its names into the benchmark's.")
@click.option("--parameters", metavar="TEXT", help="The settings that the run was made with.")
@prediction_options
@trace_options
@about_options
@click.option("--replace", is_flag=True, help="Replace the run that has this name.")
@click.option("--dry-run", is_flag=True, help="Check and score the file, and store nothing.")
@options.output
@options.db
def submit(file: str, output: str, **arguments: Any) -> None:
    """Score a classifier's output and put it on the leaderboard.

    \b
    taxbench submit sintax.tsv --benchmark its --classifier SINTAX --threshold 0.8
    """
    submission = taxbench.submit(file, **arguments)
    say(submission)
    if arguments["dry_run"]:
        say(f"Dry run: nothing was stored. On {submission.read_set} it would stand, under AR:")
    else:
        done = "Stored" if submission.changed else "Already there, unchanged"
        say(f"{done}. On {submission.read_set} it stands, under AR:")
    show(submission.standing, output)


@options.cli.command()
@options.benchmark
@options.classifier
@click.option("--reads", metavar="NAME", help="Only the run on this read set.")
@click.option("--alphabet", type=click.Choice(["nt", "aa"]), help="Only the runs in this alphabet.")
@click.option("--reason", metavar="TEXT", help="Why, for the record.")
@options.db
def withdraw(**arguments: Any) -> None:
    """Take a classifier's runs, failures and costs off a benchmark. They stay on record.

    \b
    taxbench withdraw --benchmark its --classifier SINTAX
    """
    say(f"Withdrew {counted(taxbench.withdraw(**arguments), 'run')}. The view run_history keeps the record.")
