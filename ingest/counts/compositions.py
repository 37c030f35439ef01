"""Tables of what was put into samples: taxa by samples either way round, a row for each pair, or a list."""

import logging
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from taxbench.common.errors import InputError
from taxbench.common.labels import column_key
from taxbench.ingest.counts.delimited import SAMPLE_KEYS, TOTALS, open_table
from taxbench.ingest.counts.features import FeatureTable
from taxbench.ingest.references.checklist import COLUMNS
from taxbench.ingest.tables import FENCE, NO_NUMBER, NUMBER, Header, Rows, Table, head_cells, parse_numbers
from taxbench.ingest.text.source import Source

log = logging.getLogger("taxbench")

LINEAGE_KEYS = ("taxonomy", "lineage")
BARE_KEYS = ("community", "mock", "mock_community", "mix", "mixture")  # which may also be a sample's name
MIXTURE_KEYS = (*SAMPLE_KEYS[:-1], "community_id", "mock_id", *BARE_KEYS)
SHARE_KEYS = (
    "share", "relative_abundance", "abundance", "proportion", "fraction", "percent", "percentage",
    "frequency", "expected", "expected_abundance", "expected_share", "amount", "present", "presence",
)  # fmt: skip
MARKS = {"x": "1", "+": "1", "yes": "1", "true": "1", "present": "1", "no": "0", "false": "0", "absent": "0"}
EVERY_SAMPLE = ""

IsTaxon = Callable[[str], bool]


def read_composition(
    source: Source, is_taxon: IsTaxon, share_column: str | None, samples: Sequence[str]
) -> pd.DataFrame:
    """A row per `sample` and `taxon` as written, with its `line` and `share`, which is NaN for presence."""
    if _is_list(source):
        return _listed(source)
    table = open_table(source)
    table.rows = table.rows.where(~table.rows.column(0).map(column_key).isin(TOTALS).to_numpy())
    headings = ["", *table.header.names][-len(table.keys) :]
    if len(headings) == 2 and is_taxon(headings[0]):
        table = Table(source, Header(table.header.line - 1, table.header.delimiter, ["taxon", "share"]))
    elif any(map(is_taxon, headings[1:])) and not any(map(is_taxon, table.rows.column(0))):
        return _wide(table.rows, table.rows.column(0), dict(enumerate(headings[1:], 1)), "sample", "taxon")
    taxa, used = _taxa(table, is_taxon)
    shares = _share_columns(table, share_column)
    sample = _sample_column(table, samples, bool(shares))
    others = {
        index: headings[index]
        for index, key in enumerate(table.keys)
        if index not in (*used, sample, *shares)
        and key not in ("", *TOTALS)
        and _has_amounts(table.rows, index)
    }
    if sample is None and not shares and others:
        return _wide(table.rows, taxa, others, "taxon", "sample")
    if not shares and others:
        log.info(
            f"{source.name}: read only which taxa are present. If one of the columns "
            f"{', '.join(others.values())} has their amounts, name it with --share-column."
        )
    if sample is None:
        _refuse_unnamed_samples(table, taxa, [*used, *shares])
    return _long(table, taxa, sample, shares)


def biom_composition(table: FeatureTable, file: str, is_taxon: IsTaxon) -> pd.DataFrame:
    """As `read_composition`, for a BIOM table whose features are lineages."""
    taxa, samples, values = table
    if sum(map(is_taxon, samples)) > sum(map(is_taxon, taxa)):
        taxa, samples, values = samples, taxa, values.T
    if not (np.isfinite(values.data) & (values.data >= 0)).all():
        raise InputError(file, None, "some shares are negative or not numbers.", "Correct them.")
    pairs = pd.MultiIndex.from_product([taxa, samples], names=["taxon", "sample"]).to_frame(index=False)
    return pairs.assign(share=values.toarray().ravel(), line=0)


def _is_list(source: Source) -> bool:
    """Whether each line is one name or lineage, though that may hold semicolons."""
    lines = [line for _, line in source.head if not line.startswith("#")]
    if any("\t" in line for line in lines) or 2 * sum("," in line for line in lines) > len(lines):
        return False
    rows = [[cell.strip('"') for cell in cells] for cells in head_cells(source, ";") if len(cells) > 1]
    cells = pd.Series([cell for row in rows for cell in row[1:]], dtype="str")
    headed = rows and not {*map(column_key, rows[0])}.isdisjoint([*MIXTURE_KEYS, *LINEAGE_KEYS, *COLUMNS])
    by_blanks = any(line.startswith('"') and '" "' in line for line in lines)
    return not (headed or by_blanks or cells.str.fullmatch(f"{NUMBER} ?%?").any())


def _listed(source: Source) -> pd.DataFrame:
    numbered = [(number, line.strip().strip('"')) for number, line in source.lines()]
    listed = pd.DataFrame(numbered, columns=["line", "taxon"])
    listed = listed[~listed["taxon"].str.startswith(("#", FENCE))]
    headed = len(listed) and column_key(listed["taxon"].iloc[0]) in (*LINEAGE_KEYS, *COLUMNS, "x")
    return listed.iloc[int(headed) :].assign(sample=EVERY_SAMPLE, share=np.nan)


def _taxa(table: Table, is_taxon: IsTaxon) -> tuple[pd.Series, list[int]]:
    """Each row's name or lineage, and the columns that it is from."""
    ranks = table.rank_columns(())
    if (index := table.find(*LINEAGE_KEYS)) is None and len(ranks) > 1:
        parts = [f"{rank}__" + table.rows.column(at) + ";" for rank, at in ranks.items()]
        return sum(parts[1:], parts[0]), list(ranks.values())
    if index is None and (index := table.find(*COLUMNS, *ranks)) is None:
        found = [sum(map(is_taxon, table.rows.column(at)[:100])) for at in range(len(table.keys))]
        if not any(found):
            cause = "no column has lineages, or names that the reference has."
            raise table.source.error(table.header.line, cause, 'Head the column of taxa "taxon".')
        index = int(np.argmax(found))
    return table.rows.column(index), [index]


def _sample_column(table: Table, samples: Sequence[str], has_shares: bool) -> int | None:
    """By its heading, or else as the column of text that holds names of the counts' `samples`."""
    if (index := table.find(*MIXTURE_KEYS)) is not None:
        is_a_sample = table.keys[index] in BARE_KEYS and not has_shares and _has_amounts(table.rows, index)
        return None if is_a_sample else index
    texts = (index for index in range(len(table.keys)) if not _has_amounts(table.rows, index))
    return next((index for index in texts if table.rows.column(index).isin(samples).any()), None)


def _refuse_unnamed_samples(table: Table, taxa: pd.Series, used: list[int]) -> None:
    """A table is taken for every sample only if no other column divides it into groups that share taxa."""
    for index in sorted(set(range(len(table.keys))) - set(used)):
        groups = table.rows.column(index)
        if not groups.is_unique and (groups.groupby(taxa).nunique() > 1).any():
            cause = f'taxa recur under several values of "{table.keys[index]}", but no column is of samples.'
            raise table.source.error(table.header.line, cause, 'Head the samples\' column "sample".')


def _share_columns(table: Table, named: str | None) -> list[int]:
    """The columns whose product is the amount, such as a volume and a concentration."""
    if not named:
        return [] if (index := table.find(*SHARE_KEYS)) is None else [index]
    keys = [column_key(name) for name in named.split("*")]
    if not set(keys) <= set(table.keys):
        cause = f'--share-column is "{named}", but the columns are {", ".join(table.header.names)}.'
        raise table.source.error(table.header.line, cause, "Name one of them, or several as A*B.")
    return list(map(table.position, keys))


def _long(table: Table, taxa: pd.Series, sample: int | None, shares: list[int]) -> pd.DataFrame:
    rows = table.rows
    entries = pd.DataFrame({"taxon": taxa, "line": rows.lines, "sample": EVERY_SAMPLE, "share": np.nan})
    if sample is not None:
        entries["sample"] = rows.column(sample)
        rows.refuse(entries["sample"] == "", "the row names no sample.", "Name it, or remove the row.")
    if shares:
        amounts = np.prod([_amounts(rows, index) for index in shares], axis=0)
        blank = pd.Series(np.isnan(amounts))
        odd = blank & ~blank.groupby(entries["sample"]).transform("all")
        rows.refuse(odd, "the row has no share, unlike others of its sample.", "Give all of them, or none.")
        entries["share"] = amounts
        if _is_marked(rows, shares[0]) or table.keys[shares[0]] in ("present", "presence"):
            entries["share"] = np.where(amounts == 0, 0, np.nan)
    return entries


def _wide(rows: Rows, side: pd.Series, top: dict[int, str], down: str, across: str) -> pd.DataFrame:
    """`down` and `across` say which of the two are the taxa, and which the samples."""
    columns = [
        pd.DataFrame({down: side, across: name, "line": rows.lines, "share": _amounts(rows, index)})
        for index, name in top.items()
    ]
    entries = pd.concat(columns, ignore_index=True).fillna({"share": 0})
    twice = pd.Index(list(top.values()) if across == "sample" else side)
    if len(twice := twice[twice.duplicated()]):
        raise rows.source.error(None, f'two samples are named "{twice[0]}".', "Give each its own name.")
    # Ones and zeros say what is there, and not that it is there in equal amounts.
    if entries["share"].isin([0, 1]).all() and entries.groupby("sample")["share"].sum().max() > 1:
        return entries.assign(share=np.where(entries["share"] == 0, 0, np.nan))
    return entries


def _cells(rows: Rows, index: int) -> pd.Series:
    return rows.column(index).str.lower().replace(MARKS).str.replace(" ?%$", "", regex=True)


def _is_marked(rows: Rows, index: int) -> bool:
    return bool(rows.column(index).str.lower().isin(MARKS).any())


def _has_amounts(rows: Rows, index: int) -> bool:
    """A column with a mistyped share still has amounts, and is refused for that cell."""
    cells = _cells(rows, index)
    cells = cells[~cells.isin(NO_NUMBER)]
    return bool(2 * cells.str.fullmatch(f"-?{NUMBER}").sum() >= len(cells))


def _amounts(rows: Rows, index: int) -> np.ndarray:
    cells = _cells(rows, index)
    # Whether 1,200 is over a thousand or just over one, only the column's other cells can tell.
    grouped = cells.str.fullmatch("[1-9][0-9]{0,2}[.,][0-9]{3}")
    decimal_commas = (cells.str.contains(",") & ~grouped).any()
    doubtful = grouped & cells.str.contains("." if decimal_commas else ",", regex=False)
    advice = "Write it with no thousands separator, and with the others' decimal mark."
    rows.refuse(doubtful, '"{}" may have thousands or decimals.', advice, index)
    amounts = parse_numbers(cells, rows.lines, rows.source, "share")
    rows.refuse((amounts < 0) | np.isinf(amounts), '"{}" cannot be a share.', "Correct it.", index)
    return amounts
