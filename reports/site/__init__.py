"""The static site: pages from Jinja, figures from matplotlib, and MkDocs Material around them."""

from taxbench.reports.site.build import build_site
from taxbench.reports.site.serve import serve_site

__all__ = ["build_site", "serve_site"]
