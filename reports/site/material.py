"""MkDocs Material puts the header, navigation and search around the pages."""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from markupsafe import escape

from taxbench.reports.site.contents import Page
from taxbench.reports.site.render import SITE, templates

# What no page loads, the sitemap that holds the date, and the 404 page that works only at a server's root.
UNUSED = re.compile(r"assets/(.*\.map|javascripts/lunr/.*|images/favicon\.png)|sitemap\.xml.*|404\.html")
BODY = b"<!-- body -->"  # in theme/main.html
CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]")  # which YAML refuses


def run_mkdocs(
    title: str, pages: Sequence[Page], bodies: Mapping[str, str], scratch: Path
) -> dict[str, bytes]:
    """The built files by path. MkDocs empties its output folder, so it only ever gets a scratch one."""
    from mkdocs.commands.build import build
    from mkdocs.config import load_config

    for page in pages:
        file = scratch / "pages" / f"{page.path}.md"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(_source(page, bodies[page.path]), "utf-8")
    context = {"title": title, "theme": SITE / "theme", "quote": _quote, "paths": bodies.keys()}
    settings = templates().get_template("mkdocs.yml").render(context)
    (scratch / "mkdocs.yml").write_text(settings, "utf-8")
    config = load_config(str(scratch / "mkdocs.yml"))
    config.plugins.on_startup(command="build", dirty=False)
    build(config)
    built = _read(scratch / "built") | {
        f"assets/{path}": each for path, each in _read(SITE / "assets").items()
    }
    for path, body in bodies.items():
        built[f"{path}.html"] = built[f"{path}.html"].replace(BODY, body.encode(), 1)
    return {path: content for path, content in built.items() if not UNUSED.fullmatch(path)}


def _source(page: Page, body: str) -> str:
    """A page's title and its text for search. The body comes later, where Markdown cannot misread it."""
    meta = {
        "title": escape(page.title),
        "hide": ["navigation", "toc"],
        "search": {"exclude": not page.summary},
    }
    text = body if page.prose else f"<h1>{escape(page.title)}</h1><p>{escape(page.summary)}</p>"
    return CONTROLS.sub("\ufffd", f"---\n{json.dumps(meta, ensure_ascii=False)}\n---\n<div>{text}</div>\n")


def _quote(value: object) -> str:
    return json.dumps(str(value), ensure_ascii=False)


def _read(folder: Path) -> dict[str, bytes]:
    files = (file for file in folder.rglob("*") if file.is_file())
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}
