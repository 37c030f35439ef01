"""MkDocs Material puts the header, navigation and search around the pages."""

import json
import re
from collections.abc import Mapping
from pathlib import Path

from taxbench.reports.site.render import SITE, templates

# What no page loads, the sitemap that holds the date, and the 404 page that works only at a server's root.
UNUSED = re.compile(r"assets/(.*\.map|javascripts/lunr/.*|images/favicon\.png)|sitemap\.xml.*|404\.html")


def run_mkdocs(title: str, pages: Mapping[str, str], scratch: Path) -> dict[str, bytes]:
    """The built files by path. MkDocs empties its output folder, so it only ever gets a scratch one."""
    from mkdocs.commands.build import build
    from mkdocs.config import load_config

    for path, text in pages.items():
        file = scratch / "pages" / f"{path}.md"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, "utf-8")
    settings = templates().get_template("mkdocs.yml").render(title=title, theme=SITE / "theme", quote=_quote)
    (scratch / "mkdocs.yml").write_text(settings, "utf-8")
    config = load_config(str(scratch / "mkdocs.yml"))
    config.plugins.on_startup(command="build", dirty=False)
    build(config)
    built = _read(scratch / "built") | {
        f"assets/{path}": each for path, each in _read(SITE / "assets").items()
    }
    return {path: content for path, content in built.items() if not UNUSED.fullmatch(path)}


def _quote(value: object) -> str:
    return json.dumps(str(value), ensure_ascii=False)


def _read(folder: Path) -> dict[str, bytes]:
    files = (file for file in folder.rglob("*") if file.is_file())
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}
