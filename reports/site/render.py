"""Pages as the source files that MkDocs reads."""

import json
import re
import shlex
from collections.abc import Sequence
from functools import cache
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape
from markupsafe import escape

from taxbench.common.paths import PACKAGE
from taxbench.reports import wording
from taxbench.reports.figures.marks import SHAPES
from taxbench.reports.site.absences import NOT_SUBMITTED
from taxbench.reports.site.contents import Page, Site
from taxbench.reports.site.routes import add_routes

SITE = PACKAGE / "site"
BLANK_LINES = re.compile(r"\n{2,}")
CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]")  # which YAML refuses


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
    """Each page's source by its path."""
    add_routes(site, pages)
    initials = ""
    return {page.path: _source(site, page, initials) for page in pages}


def _source(site: Site, page: Page, initials: str) -> str:
    """The HTML goes in the front matter, where Markdown cannot misread a name. The text is for search."""
    context = {
        "site": site,
        "page": page,
        "root": "../" * page.path.count("/"),
        "initials": initials,
    } | page.context
    body = templates().get_template("frame.html").render(context)
    body = BLANK_LINES.sub("\n", body)
    meta = {
        "title": escape(page.title),
        "hide": ["navigation", "toc"],
        "search": {"exclude": not page.summary},
        "body": body,
    }
    text = body if page.prose else f'<h1>{escape(page.title)}</h1><p>{escape(page.summary)}</p>'
    return CONTROLS.sub("\ufffd", f"---\n{json.dumps(meta, ensure_ascii=False)}\n---\n<div>{text}</div>\n")
