"""One board, in order."""

from typing import TYPE_CHECKING, NamedTuple

from taxbench.common.paths import PathLike
from taxbench.registry.database import literal, reading
from taxbench.registry.lookup import SETTINGS, ReadSetKey, find_read_set, one_of

if TYPE_CHECKING:
    import pandas as pd

COLUMNS = (
    "place, classifier, accuracy, low, high, observed_accuracy, novel_accuracy, coverage, queries, derived"
)


class Standings(NamedTuple):
    title: str
    columns: list[str]
    rows: list[tuple]


def leaderboard_sql(read_set: ReadSetKey, rank: str, setting: str) -> str:
    return (
        f"SELECT {COLUMNS}\nFROM leaderboard\nWHERE {read_set.where}\n"
        f"  AND rank = {literal(rank)} AND setting = {literal(setting)}\nORDER BY accuracy DESC, classifier"
    )


def standings(
    *,
    benchmark: str,
    rank: str | None = None,
    reads: str | None = None,
    alphabet: str | None = None,
    setting: str = "AR",
    db: PathLike | None = None,
) -> Standings:
    """The leaderboard as plain rows, which needs no pandas."""
    setting = one_of(setting.upper(), SETTINGS, "setting")
    with reading(db) as connection:
        read_set = find_read_set(connection, benchmark, reads, alphabet)
        result = connection.execute(leaderboard_sql(read_set, read_set.rank(rank), setting))
        columns = [column[0] for column in result.description]
        return Standings(f"{read_set}, {read_set.rank(rank)}, {setting}", columns, result.fetchall())


def leaderboard(
    *,
    benchmark: str,
    rank: str | None = None,
    reads: str | None = None,
    alphabet: str | None = None,
    setting: str = "AR",
    db: PathLike | None = None,
) -> "pd.DataFrame":
    """The classifiers on one read set, best first. The rank defaults to the lowest."""
    import pandas as pd

    found = standings(benchmark=benchmark, rank=rank, reads=reads, alphabet=alphabet, setting=setting, db=db)
    return pd.DataFrame(found.rows, columns=found.columns)
