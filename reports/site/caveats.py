"""What a reader should know before taking a run's results at face value."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from taxbench.common.wording import counted
from taxbench.reports.site.contents import SiteReadSet
from taxbench.reports.site.records import FlagRow, ViewRow
from taxbench.reports.wording import count


@dataclass(slots=True)
class TunedRow(ViewRow):
    source = "FROM store.tuned JOIN overall_benchmarks USING (library)"
    benchmark: str
    classifier: str


class Caveat(NamedTuple):
    label: str
    text: str
    grave: bool = False


def caveats(read_set: SiteReadSet, classifier: str, forced: bool = False) -> list[Caveat]:
    """`forced` is for FP results, the only ones that a file cut at its threshold flatters."""
    return list(_caveats(read_set, classifier, forced))


def across(read_sets: Sequence[SiteReadSet], forced: bool = False) -> dict[str, list[Caveat]]:
    """Each classifier's caveats on several read sets. One that holds on only some says where."""
    merged = {}
    for name in dict.fromkeys(name for read_set in read_sets for name in read_set.runs):
        found = {each.label: caveats(each, name, forced) for each in read_sets if name in each.runs}
        common = [
            caveat for caveat in next(iter(found.values())) if all(caveat in each for each in found.values())
        ]
        merged[name] = common + [
            Caveat(f"{label}: {caveat.label}", f"On {label}: {caveat.text}", caveat.grave)
            for label, each in found.items()
            for caveat in each
            if caveat not in common
        ]
    return merged


def _caveats(read_set: SiteReadSet, classifier: str, forced: bool) -> Iterator[Caveat]:
    run = read_set.runs[classifier]
    if flags := read_set.find(FlagRow, classifier=classifier):
        more = f" Its page has {counted(len(flags) - 1, 'more flag')}." if flags[1:] else ""
        yield Caveat("flagged", flags[0].detail + more, grave=True)
    if read_set.benchmark.find(TunedRow, classifier=classifier):
        yield Caveat(
            "tuned", "Its defaults were chosen on this benchmark's library, so it may do worse on others."
        )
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
        yield Caveat("renamed", f"A synonym table changed {counted(run.calls_renamed, 'call')}.")
