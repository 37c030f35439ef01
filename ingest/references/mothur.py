"""An ID and a lineage on each line, with no header."""

import re

from taxbench.ingest.formats import Format
from taxbench.ingest.references import qiime2
from taxbench.ingest.references.fasta import is_fasta
from taxbench.ingest.references.library import Library, LibraryFormat, Request
from taxbench.ingest.references.lineages import parse_lineages
from taxbench.ingest.references.rows import table_library
from taxbench.ingest.references.table import id_header, ranked_header
from taxbench.ingest.tables import headerless_table
from taxbench.ingest.text.source import Source

SEMICOLONS = r'[^\s,;]+;"[^\t;"]*;.*'
LINES = [
    r"[^\t]+\t[^\t=]*(?:;|,[a-z]:)[^\t]*(?:\t.*)?",  # as written, or with further columns
    r"[^\t]+\t[^\t]*\|[^\t]*\t*",  # names parted by bars
    r"(?:[^\t;=]*;){2}[^\t]*\t.*",  # the lineage first
    r'[^\t,;]+,"?[^\t,;=]*;.*',  # saved with commas
    SEMICOLONS,
    r"[^\s,;]+ +[^\t,;]*;[^\t]*;",  # a blank for the tab
]
LINE = re.compile("|".join(LINES))


def has_header(source: Source) -> bool:
    return bool(is_fasta(source) or qiime2.header(source) or ranked_header(source) or id_header(source))


def fits(source: Source) -> bool:
    lines = [line[:2000] for _, line in source.head if line[0] != "#"]
    return sum(bool(LINE.fullmatch(line)) for line in lines) * 2 >= max(len(lines), 1) and not has_header(
        source
    )


def read(source: Source, request: Request) -> Library:
    semicolons = any(re.fullmatch(SEMICOLONS, line[:2000]) for _, line in source.head)
    table = headerless_table(source, ";" if semicolons else "\t, ", two_columns=True, notes=request.notes)
    first, second = (table.rows.column(index).head(100).str.count(";").sum() for index in (0, 1))
    ids, column = (1, 0) if first > len(table.rows.lines[:100]) and not second else (0, 1)
    names = parse_lineages(table.rows.column(column), table.rows.lines, source, request)
    return table_library(table, ids, [column], names, request)


FORMAT: LibraryFormat = Format(
    "mothur",
    "An ID, a tab and a lineage on each line, with no header, as mothur, Greengenes, GTDB and PR2 write it.",
    fits,
    read,
    details="Here and in any format without rank names, the ranks are told from the names (`Bacteria`, "
    "-ales, -aceae, a binomial) and reported. Where they cannot be told, give `--ranks`. A short lineage "
    "is read from the top down, unless its names show that it skips a rank.",
)
