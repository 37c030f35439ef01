"""What a reader should know before taking a run's results at face value."""

from collections.abc import Iterator
from typing import NamedTuple

from taxbench.reports.site.contents import SiteReadSet
from taxbench.reports.wording import count, plural


class Caveat(NamedTuple):
    label: str
    text: str
    grave: bool = False


def caveats(read_set: SiteReadSet, classifier: str, forced: bool = False) -> list[Caveat]:
    """`forced` is for FP results, the only ones that a file cut at its threshold flatters."""
    return list(_caveats(read_set, classifier, forced))


def _caveats(read_set: SiteReadSet, classifier: str, forced: bool) -> Iterator[Caveat]:
    run = read_set.runs[classifier]
    if flags := read_set.find("run_flags", classifier=classifier):
        more = f" Its page has {plural(len(flags) - 1, 'more flag')}." * (len(flags) > 1)
        yield Caveat("flagged", flags[0].detail + more, grave=True)
    if run.outside_information or run.outside_taxonomy:
        given = run.outside_information or "An outside taxonomy"
        yield Caveat("outside data", f"It was given more than the reference. {given.rstrip('.')}.")
    if run.queries_left_out:
        left_out = f"{count(run.queries_left_out)} of the {count(read_set.about.queries)} queries"
        yield Caveat(
            f"{count(run.queries_left_out)} left out", f"Its file leaves out {left_out}. They have no call."
        )
    if forced and run.arrived_cut:
        yield Caveat(
            "arrived cut", "Its file had already lost the calls under its threshold, which flatters it here."
        )
    if run.derived_from:
        yield Caveat("derived", "It was made from other runs' calls, and any cost is an estimate.")
    if run.calls_renamed:
        yield Caveat("renamed", f"A synonym table changed {plural(run.calls_renamed, 'call')}.")
