"""The options of the commands that choose thresholds and rules."""

from typing import Any

import click

from taxbench.cli import options


class Share(click.ParamType):
    name = "share"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        """Either 0.05 or 5%."""
        text = str(value).strip()
        try:
            return float(f"{text[:-1].strip()}e-2" if text.endswith("%") else text)
        except ValueError:
            self.fail(f"{value!r} is not a share such as 0.05 or 5%.", param, ctx)


seed = click.option(
    "--seed", type=click.IntRange(0), default=0, metavar="N", help="Picks the held-out genera."
)
save = options.together(
    click.option("--save", metavar="FILE", help="Write the result as a file for `taxbench apply`."),
    options.overwrite,
)
model_options = options.together(
    options.benchmark,
    options.classifier,
    click.option(
        "--rank", "ranks", metavar="RANK", multiple=True, help="A rank to model. Repeatable.  [default: all]"
    ),
    click.option(
        "--scores",
        metavar="A,B",
        default="",
        show_default=False,
        help="What to model on.  [default: confidence, or else identity and consensus]",
    ),
    click.option("--group", metavar="NAME", help="Use only this query group."),
    options.reads,
    options.alphabet,
    seed,
    click.option("--figure", metavar="FILE", help="Draw the result as .svg, .png or .pdf."),
    save,
)
