"""The table of classifiers and their features, and a page for each."""

from collections.abc import Iterator

from taxbench.reports.pages import results
from taxbench.reports.site.contents import Classifier, Page, Site
from taxbench.reports.site.table import Cell, Line, Table
from taxbench.reports.wording import ALPHABETS, NONE, listed

SCORES = {"confidence": "a confidence", "identity": "percent identity"}
STOPPING = 0.02  # the loss of coverage down the ranks that is more than a few odd references


def pages(site: Site) -> Iterator[Page]:
    described = {name: features(site, each) for name, each in site.classifiers.items()}
    ordered = sorted(
        site.classifiers.values(), key=lambda each: (each.about.category or "~", each.name.casefold())
    )
    rows: list[Line] = [[Cell(classifier=each.name), *described[each.name].values()] for each in ordered]
    table = Table(["Classifier", *next(iter(described.values()), ())], rows)
    yield Page(
        "classifiers/index",
        "Classifiers",
        "classifiers.html",
        {"table": table},
        summary="The features of every classifier.",
    )
    for name, each in site.classifiers.items():
        sections = [found for benchmark in site.benchmarks if (found := results.section(benchmark, name))]
        about = each.about
        yield Page(
            each.page,
            name,
            "classifier.html",
            {"classifier": each, "features": described[name], "sections": sections},
            shows=[found.benchmark for found in sections],
            summary=" ".join(filter(None, [about.description, about.tool, about.category, about.citation]))
            or name,
        )


def features(site: Site, classifier: Classifier) -> dict[str, str]:
    """What its authors declared, and what its runs show."""
    about, runs = classifier.about, site.find("runs", classifier=classifier.name)
    scores = {run.score for run in runs}
    alphabets = {row.alphabet for row in runs + site.find("resources", classifier=classifier.name)}
    return {
        "Category": about.category or NONE,
        "Run on": listed([words for alphabet, words in ALPHABETS.items() if alphabet in alphabets]) or NONE,
        "Stops short": _stopping(site, classifier),
        "Can say “novel”": {True: "yes", False: "no", None: NONE}[about.can_say_novel],
        "Score": listed([words for score, words in SCORES.items() if score in scores])
        or ("none" if runs else NONE),
        "Outside data": about.outside_information or "none declared",
        "Language": about.language or NONE,
    }


def _stopping(site: Site, classifier: Classifier) -> str:
    boards = [board for board in site.boards if classifier.name in board.runs]
    if thresholds := sorted({board.runs[classifier.name].threshold or 0 for board in boards} - {0}):
        return "under " + " or ".join(f"{threshold:g}" for threshold in thresholds)
    if classifier.about.can_say_novel:
        return "at a novel taxon"
    for board in boards:
        ends = (
            board.metric("coverage", "MP", "all", rank).get(classifier.name)
            for rank in (board.ranks[0], board.ranks[-1])
        )
        top, bottom = (getattr(row, "value", None) or 0 for row in ends)
        if top - bottom > STOPPING:
            return "by its own rule"
    return "no" if boards else NONE
