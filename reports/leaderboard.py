"""One leaderboard, in order."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from duckdb import DuckDBPyConnection, InvalidInputException

from taxbench.common.errors import TaxbenchError
from taxbench.common.paths import PathLike
from taxbench.registry.database import reading
from taxbench.registry.lookup import (
    COMMUNITY_METRICS,
    SETTINGS,
    ReadSetKey,
    find_read_set,
    is_mock,
    one_of,
    with_expected_ranks,
)
from taxbench.registry.mixes import BALANCED, NovelShare, checked_share, sql_share
from taxbench.registry.quoting import literal

if TYPE_CHECKING:
    import pandas as pd

# The mixes of known and novel queries that a site offers. None is the benchmark's own.
NOVEL_SHARES = (*(tenths / 10 for tenths in range(11)), None)
COLUMNS = """place, classifier, accuracy, low, high, observed_accuracy, novel_accuracy, coverage, queries,
  derived, position, worst_place, no_place, balanced_accuracy, balanced_low, balanced_high,
  novel_share, small_group, right_names, wrong_names, rightly_unnamed, wrongly_unnamed, trusted"""
COMMUNITY_NOTES = [
    "A mock community, so each figure is a mean over its samples, and there are no places.",
    "Ordered by the harmonic mean of taxon accuracy (TAR) and taxon detection (TDR).",
]


@dataclass
class Standings:
    """A leaderboard as plain rows, which need no pandas, and what its reader must know."""

    title: str
    columns: list[str]
    rows: list[dict[str, Any]]
    notes: list[str]
    mock: bool = False

    @property
    def cells(self) -> list[list[Any]]:
        return [list(row.values()) for row in self.rows]

    def frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.rows, columns=self.columns)


def named_rows(result: DuckDBPyConnection) -> tuple[list[str], list[dict[str, Any]]]:
    """A query's columns, and each of its rows by column."""
    columns = [column[0] for column in result.description]
    return columns, [dict(zip(columns, row, strict=True)) for row in result.fetchall()]


def leaderboard_sql(
    read_set: ReadSetKey, rank: str, setting: str, novel_share: float | None = BALANCED
) -> str:
    """The query for one leaderboard. A `novel_share` of None is the benchmark's own mix."""
    return (
        f"SELECT {COLUMNS}\nFROM {_source(novel_share)}\nWHERE {read_set.where}\n"
        f"  AND rank = {literal(rank)} AND setting = {literal(setting)}\nORDER BY position"
    )


def community_sql(read_set: ReadSetKey, rank: str) -> str:
    """The query for a mock's leaderboard."""
    return (
        "SELECT row_number() OVER (ORDER BY taxon_f DESC, bray_curtis, classifier) AS position, classifier,\n"
        f"  {COMMUNITY_METRICS}, taxon_f, samples\n"
        f"FROM community_means\nWHERE {read_set.where} AND rank = {literal(rank)}\nORDER BY position"
    )


def store_mixes(connection: DuckDBPyConnection) -> None:
    """Work out all leaderboards once, as the temporary tables `leaderboard` and, at every share, `mixes`."""
    shares = ", ".join(map(sql_share, NOVEL_SHARES))
    connection.execute(
        f"""
        CREATE TEMP TABLE mixes AS
        FROM store.leaderboards([{shares}]) WHERE setting <> 'MP' OR asked_share = {BALANCED};
        CREATE TEMP TABLE leaderboard AS
        SELECT * EXCLUDE (asked_share) FROM mixes WHERE asked_share = {BALANCED}
        """
    )


def places(place: int | None, worst_place: int | None) -> str:
    """The range of places that the data allows, as text."""
    if place is None:
        return ""
    return str(place) if place == worst_place else f"{place}\N{EN DASH}{worst_place}"


def standings(
    *,
    benchmark: str,
    rank: str | None = None,
    reads: str | None = None,
    alphabet: str | None = None,
    setting: str = "AR",
    novel_share: NovelShare = BALANCED,
    db: PathLike | None = None,
) -> Standings:
    setting = one_of(setting.upper(), SETTINGS, "setting")
    share = checked_share(novel_share)
    with reading(db) as connection:
        read_set = find_read_set(connection, benchmark, reads, alphabet)
        if mock := is_mock(connection, benchmark):
            _refuse_choices(benchmark, setting, share)
            read_set = with_expected_ranks(connection, read_set)
        rank = read_set.rank(rank)
        try:
            query = community_sql(read_set, rank) if mock else leaderboard_sql(read_set, rank, setting, share)
            result = connection.execute(query)
        except InvalidInputException as error:  # A site's summary has only some shares.
            raise TaxbenchError(str(error)) from error
        columns, rows = named_rows(result)
        if mock:
            return Standings(f"{read_set}, {rank}, AR", columns, rows, COMMUNITY_NOTES, mock)
        notes = _order_notes(rows, rank, setting, share) if rows and rows[0]["queries"] else []
        if notes and not rows[0]["trusted"]:
            notes.append(_distrust(connection, read_set, rank, setting, share))
    return Standings(f"{read_set}, {rank}, {setting}", columns, rows, notes)


def leaderboard(
    *,
    benchmark: str,
    rank: str | None = None,
    reads: str | None = None,
    alphabet: str | None = None,
    setting: str = "AR",
    novel_share: NovelShare = BALANCED,
    db: PathLike | None = None,
) -> "pd.DataFrame":
    """List the classifiers on one read set, best first. The rank defaults to the lowest.

    `novel_share` is the weight of novel species in `balanced_accuracy`, from 0 to 1, or "own" for their share
    of the benchmark's queries. A mock community has its community metrics instead.
    """
    return standings(
        benchmark=benchmark,
        rank=rank,
        reads=reads,
        alphabet=alphabet,
        setting=setting,
        novel_share=novel_share,
        db=db,
    ).frame()


def _refuse_choices(mock: str, setting: str, share: float | None) -> None:
    if setting != "AR" or share != BALANCED:
        raise TaxbenchError(
            f'"{mock}" is a mock community, which is scored under AR and has no mix of known and novel.\n'
            "Leave out --setting and --novel-share."
        )


def _source(novel_share: float | None) -> str:
    return "leaderboard" if novel_share == BALANCED else f"leaderboard_at({sql_share(novel_share)})"


def _order_notes(rows: list[dict[str, Any]], rank: str, setting: str, share: float | None) -> list[str]:
    if setting == "MP":
        return ["Ordered by right names. MP has no places, since each classifier chooses what to answer."]
    novel, small = rows[0]["novel_share"], rows[0]["small_group"]
    if small:
        notes = [f"There are too few {small} species to weigh apart: ordered by accuracy on all queries."]
    elif share is None:
        notes = [f"Ordered by accuracy on all queries, of which {novel:.0%} are novel."]
    else:
        notes = [f"Ordered by accuracy on a mix of {1 - novel:.0%} known and {novel:.0%} novel species."]
    if any(row["no_place"] == "too few taxa" for row in rows):
        notes.append("There are no places: the queries come from too few taxa to tell classifiers apart.")
    if any(row["no_place"] == "names nothing" for row in rows):
        notes.append(f"A classifier that names no {rank}, or almost none, has no place, and comes last.")
    return notes


def _distrust(
    connection: DuckDBPyConnection, read_set: ReadSetKey, rank: str, setting: str, share: float | None
) -> str:
    query = f"""
        SELECT DISTINCT rank FROM store.ordered([{sql_share(share)}])
        WHERE {read_set.where} AND setting = {literal(setting)} AND trusted
    """
    trusted = connection.execute(query).fetchall()
    above = [each for each in read_set.ranks[: read_set.ranks.index(rank)] if (each,) in trusted]
    instead = f"The lowest that can be trusted is {above[-1]}." if above else "No rank above it can either."
    return f"This rank cannot be trusted: even the leader's names are mostly wrong or missing. {instead}"
