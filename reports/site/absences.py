"""Why a classifier of the site has no result on a read set."""

from collections import defaultdict

from taxbench.reports.site.contents import SiteReadSet
from taxbench.reports.site.records import ResourceRow

NOT_SUBMITTED = "Not submitted to this benchmark."


def absences(read_set: SiteReadSet) -> dict[str, list[str]]:
    """The classifiers that have no run on it, by the reason."""
    found = defaultdict(list)
    for name in read_set.site.classifiers:
        if name not in read_set.runs:
            found[absence(read_set, name)].append(name)
    return found


def absence(read_set: SiteReadSet, name: str) -> str:
    if any(run.classifier == name for run in read_set.failures):
        return "Run here, but failed."
    if notes := read_set.notes(name):
        return " ".join(notes)
    if read_set.find(ResourceRow, classifier=name):
        return "The registry has costs here, but no predictions."
    if any(name in other.runs for other in read_set.benchmark.read_sets):
        return "Submitted only for other reads of this benchmark."
    return NOT_SUBMITTED
