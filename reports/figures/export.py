"""Any figure of the site as a file for a paper."""

from collections.abc import Iterator
from io import StringIO
from pathlib import Path

import pandas as pd

from taxbench.common.errors import TaxbenchError
from taxbench.common.outputs import Inputs, writing_file
from taxbench.common.paths import PathLike, registry_path
from taxbench.common.tables import write_table
from taxbench.registry import lookup
from taxbench.registry.database import reading
from taxbench.reports import choose_steps
from taxbench.reports.figures import catalogue, overlap, paper, standings
from taxbench.reports.figures.panels import Data, Figure
from taxbench.reports.figures.sheet import sheet
from taxbench.reports.site.contents import Site, SiteReadSet
from taxbench.reports.wording import SETTINGS

LEADERBOARD = "leaderboard"  # the name of the figure beside one, whatever its title


def figure(
    name: str | None = None,
    out: PathLike | None = None,
    *,
    benchmark: str,
    reads: str | None = None,
    alphabet: str | None = None,
    rank: str | None = None,
    setting: str | None = None,
    view: str | None = None,
    caption: bool = True,
    overwrite: bool = False,
    db: PathLike | None = None,
) -> pd.DataFrame:
    """Write a figure to `out` as PDF, PNG, SVG or CSV, and return the data of all its views.

    Without a `name`, list the figures of a read set. `rank`, `setting` or `view` picks a figure's view.
    """
    if out is not None and name is None:
        raise TaxbenchError("No figure was named.\nList them with `taxbench figure --benchmark NAME`.")
    as_data = out is not None and Path(out).suffix.lower() == ".csv"
    if out is not None and not as_data:
        paper.file_format(out)
    with reading(db) as connection:
        lookup.refuse_mock(connection, benchmark, "A figure")
        key = lookup.find_read_set(connection, benchmark, reads, alphabet)
        site = Site(connection, "taxbench", publish_truth=False)
        read_set = next(
            each
            for found in site.benchmarks
            for each in found.read_sets
            if (found.name, each.reads, each.alphabet) == (key.benchmark, key.reads, key.alphabet)
        )
        rank = rank and lookup.one_of(key.rank(rank), read_set.ranks, f"scored rank of {benchmark}")
        setting = setting and lookup.one_of(setting.upper(), lookup.SETTINGS, "setting")
        figures = _figures(read_set, rank or read_set.ranks[-1], setting or "AR")
        if name is None:
            return _listing(figures)
        chosen = _named(figures, name, read_set)
        asked = {"Rank": rank, "Setting": setting and SETTINGS[setting]} if name != LEADERBOARD else {}
        label = _view(chosen, name, asked, view)
        data, inputs = chosen.data(), [registry_path(db)]
        if out is not None and as_data:
            _write_csv(data, out, overwrite, inputs)
        elif out is not None:
            paper.save(sheet(chosen, label, read_set, caption), out, overwrite=overwrite, inputs=inputs)
    return pd.DataFrame(data.rows, columns=data.columns)


def _figures(read_set: SiteReadSet, rank: str, setting: str) -> Iterator[tuple[str, str, Figure]]:
    """Each figure with its name and its tab. None is worked out before it is reached."""
    yield from ((each.name, "Data", each) for each in overlap.figures(read_set.benchmark))
    if not read_set.runs:
        return
    yield LEADERBOARD, "Leaderboard", standings.figure(read_set, rank, setting)
    for tab in catalogue.OF_A_READ_SET:
        yield from ((each.name, tab, each) for each in catalogue.of_read_set(tab, read_set))
    for tab in catalogue.OF_A_BENCHMARK:
        yield from ((each.name, tab, each) for each in catalogue.of_benchmark(tab, read_set.benchmark))
    yield from ((each.name, "Choose", each) for each in choose_steps.figures(read_set))


def _listing(figures: Iterator[tuple[str, str, Figure]]) -> pd.DataFrame:
    rows = [
        (
            name,
            tab,
            "--rank, --setting" if name == LEADERBOARD else _option(each) if len(each.views) > 1 else "",
        )
        for name, tab, each in figures
    ]
    return pd.DataFrame(rows, columns=["figure", "tab", "picked_by"])


def _option(shown: Figure) -> str:
    return {"Rank": "--rank", "Setting": "--setting"}.get(shown.choice, "--view")


def _named(figures: Iterator[tuple[str, str, Figure]], name: str, read_set: SiteReadSet) -> Figure:
    names = []
    for found, _, each in figures:
        if found == name:
            return each
        names.append(found)
    raise TaxbenchError(f'{read_set.lookup} has no figure named "{name}".\nChoose from: {", ".join(names)}.')


def _view(shown: Figure, name: str, asked: dict[str, str | None], view: str | None) -> str:
    """The label of the view that was asked for. A choice that the figure does not offer is refused."""
    for choice, value in asked.items():
        if value and choice != shown.choice:
            raise TaxbenchError(
                f"The figure {name} has no choice of {choice.lower()}.\nLeave out --{choice.lower()}."
            )
    label = view or asked.get(shown.choice)
    if label and not shown.choice:
        raise TaxbenchError(f"The figure {name} has only one view.\nLeave out --view.")
    label = lookup.one_of(label, list(shown.views), f"view of {name}") if label else shown.usual_view
    if not shown.views[label]:
        raise TaxbenchError(f"The figure {name} has nothing to show for {label}.\nPick another view.")
    return label


def _write_csv(data: Data, file: PathLike, overwrite: bool, inputs: Inputs) -> None:
    write_table(data.columns, data.rows, "csv", text := StringIO())
    content = text.getvalue().encode()
    with writing_file(
        file, ours=lambda earlier: earlier.read_bytes() == content, overwrite=overwrite, inputs=inputs
    ) as draft:
        draft.write_bytes(content)
