"""Pages as HTML, from their templates."""

import re
import shlex
from collections.abc import Sequence
from functools import cache
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape

from taxbench.common.paths import PACKAGE
from taxbench.reports import wording
from taxbench.reports.figures.marks import SHAPES
from taxbench.reports.site.absences import NOT_SUBMITTED
from taxbench.reports.site.contents import Page, Site
from taxbench.reports.site.routes import add_routes
from taxbench.reports.site.search import add_taxa

SITE = PACKAGE / "site"
BLANK_LINES = re.compile(r"\n{2,}")


@cache
def templates() -> Environment:
    environment = Environment(
        loader=FileSystemLoader([SITE, SITE / "pages"]),
        autoescape=select_autoescape(),
        undefined=StrictUndefined,
        lstrip_blocks=True,
        extensions=["jinja2.ext.do"],
        auto_reload=False,
    )
    environment.filters |= wording.FILTERS | {"shell": shlex.quote}
    environment.globals |= {"wording": wording, "shapes": SHAPES, "not_submitted": NOT_SUBMITTED}
    return environment


def fragments(template: str, **context: object) -> Any:
    """A template's macros, for HTML that a page loads on demand."""
    return templates().get_template(template).make_module(context)


def render(site: Site, pages: Sequence[Page]) -> dict[str, str]:
    """The HTML that goes inside Material's page, by path."""
    add_routes(site, pages)
    shared = {"site": site, "initials": add_taxa(site)}
    return {page.path: _body(page, shared) for page in pages}


def _body(page: Page, shared: dict[str, object]) -> str:
    context = shared | {"page": page, "root": "../" * page.path.count("/")} | page.context
    return BLANK_LINES.sub("\n", templates().get_template("frame.html").render(context))
