"""The table of classifiers and their features, and a page for each."""

from collections.abc import Iterator

from taxbench.reports.pages import results
from taxbench.reports.site.contents import Page, Site, SiteClassifier
from taxbench.reports.site.records import ActiveRun, ResourceRow
from taxbench.reports.site.table import Cell, HtmlTable, Line
from taxbench.reports.wording import ALPHABETS, NONE, listed

SCORES = {"confidence": "a confidence", "identity": "percent identity", "consensus": "a consensus"}
STOPPING = 0.02  # the loss of coverage down the ranks that is more than a few odd references


def pages(site: Site) -> Iterator[Page]:
    described = {name: features(site, each) for name, each in site.classifiers.items()}
    ordered = sorted(
        site.classifiers.values(), key=lambda each: (each.about.category or "~", each.name.casefold())
    )
    rows: list[Line] = [[Cell(classifier=each.name), *described[each.name].values()] for each in ordered]
    table = HtmlTable(["Classifier", *next(iter(described.values()), ())], rows)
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


def features(site: Site, classifier: SiteClassifier) -> dict[str, str]:
    """What its authors declared, and what its runs show."""
    about, runs = classifier.about, site.find(ActiveRun, classifier=classifier.name)
    scores = {run.score for run in runs}
    alphabets = {row.alphabet for row in [*runs, *site.find(ResourceRow, classifier=classifier.name)]}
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


def _stopping(site: Site, classifier: SiteClassifier) -> str:
    read_sets = [read_set for read_set in site.scored_read_sets if classifier.name in read_set.runs]
    if thresholds := sorted({read_set.runs[classifier.name].threshold or 0 for read_set in read_sets} - {0}):
        return "under " + " or ".join(f"{threshold:g}" for threshold in thresholds)
    if classifier.about.can_say_novel:
        return "at a novel taxon"
    for read_set in read_sets:
        ends = (
            read_set.metric("coverage", "MP", "all", rank).get(classifier.name)
            for rank in (read_set.ranks[0], read_set.ranks[-1])
        )
        top, bottom = ((row and row.value) or 0 for row in ends)
        if top - bottom > STOPPING:
            return "by its own rule"
    return "no" if read_sets else NONE
