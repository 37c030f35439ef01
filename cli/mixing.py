"""The option that weighs known against novel species."""

from typing import Any

import click


class ShareOrOwn(click.ParamType):
    name = "SHARE"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return value if value == "own" else click.FloatRange(0, 1).convert(value, param, ctx)


novel_share = click.option(
    "--novel-share",
    type=ShareOrOwn(),
    default=0.5,
    help='The weight of novel species, from 0 to 1, or "own" for their share of the queries.',
)
