"""How commands are listed in `--help`, and what all of them refuse."""

from collections import Counter
from typing import Any

import click

JOBS = {
    "Try it": ["demo"],
    "Name your own reads": ["assign", "prepare", "classify", "apply", "convert"],
    "Choose a classifier and threshold": [
        "leaderboard", "compare", "recommend", "rules", "calibrate", "two-step",
    ],
    "Benchmark a library": ["audit", "benchmark", "run", "recipes", "workflow"],
    "Compare on the standard suite": ["suite"],
    "Add results": ["submit", "withdraw", "import"],
    "Query and publish": ["sql", "figure", "site", "export", "check"],
    "Host a public board": ["init", "preview"],
}  # fmt: skip

# What a command is asked about. For any other option the last value wins, so that scripts can override it.
SUBJECTS = {"rank", "clade", "group", "setting", "reads", "classifier", "benchmark"}


class Command(click.Command):
    """Refuses a second rank, classifier or the like, of which click would silently keep the last."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for option, times in Counter(given).items():
            if times > 1 and option.name in SUBJECTS and not option.multiple:
                raise click.UsageError(f"{option.opts[0]} is given {times} times, and takes one value.", ctx)
        return super().parse_args(ctx, args)


class Group(click.Group):
    command_class = Command


class Jobs(Group):
    """Lists its commands under the jobs that they serve."""

    group_class = Group

    def format_commands(self, ctx: click.Context, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for job, names in JOBS.items():
            with formatter.section(job):
                commands = [self.commands[name] for name in names if name in self.commands]
                formatter.write_dl(
                    [(f"{each.name:{width}}", each.get_short_help_str(200)) for each in commands]
                )
