"""The terms and worked queries that the site and the manual share."""

import tomllib
from dataclasses import dataclass

from taxbench.common.paths import PACKAGE
from taxbench.registry.scoring.bootstrap import RESAMPLES
from taxbench.registry.scoring.units import GROUP_QUERIES, GROUP_TAXA, WANTED_TAXA


@dataclass
class Term:
    name: str
    code: str
    meaning: str


@dataclass
class WorkedQuery:
    question: str
    sql: str
    on_summary: bool = True


def terms() -> dict[str, list[Term]]:
    """The terms, by topic."""
    figures = {
        "resamples": RESAMPLES,
        "group_queries": GROUP_QUERIES,
        "group_taxa": GROUP_TAXA,
        "wanted_taxa": WANTED_TAXA,
    }
    return {
        topic: [Term(each["name"], each["code"], each["meaning"].format_map(figures)) for each in listed]
        for topic, listed in _read("definitions.toml").items()
    }


def worked_queries() -> list[WorkedQuery]:
    return [WorkedQuery(**each) for each in _read("queries.toml")["query"]]


def _read(name: str) -> dict[str, list[dict]]:
    return tomllib.loads((PACKAGE / "site" / name).read_text("utf-8"))
