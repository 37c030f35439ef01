"""Which page of a benchmark shows which view, so that a link can lead to the one that the reader chose."""

import json
from collections.abc import Sequence

from taxbench.reports.site.contents import Page, Site


def add_routes(site: Site, pages: Sequence[Page]) -> None:
    """Write each benchmark's script that lists its pages for `address.js`."""
    for benchmark in site.benchmarks:
        versions: dict[str, dict[str, dict[str, str]]] = {}
        for page in pages:
            if page.benchmark is benchmark and page.tab:
                versions.setdefault(page.tab, {})[page.path] = page.view
        routes = json.dumps(list(versions.values()), separators=(",", ":"))
        site.files[f"{benchmark.folder}/routes.js"] = f"taxbench.addRoutes({routes});\n"
