"""Search hits with no comment lines: BLAST's format 6, and vsearch's copy of it."""

import re

from taxbench.ingest.formats import Format
from taxbench.ingest.predictions import blast7, wide
from taxbench.ingest.predictions.common import Context, RawCalls, Reader
from taxbench.ingest.predictions.hits import STANDARD, Layout, column_names, hit_calls, split_hit
from taxbench.ingest.tables import NUMBER
from taxbench.ingest.text.source import Source
from taxbench.taxonomy.labels import split_label

SHORT = STANDARD[:3]


def _columns(row: list[str], is_first: bool) -> list[str]:
    """The columns of a file that has this row, or none if it is not a row of hits."""
    if set(SHORT) <= set(named := column_names(row)):
        return named
    if len(row) >= len(STANDARD) and re.fullmatch(rf"{NUMBER}(\t[0-9]+(\.0)?){{7}}", "\t".join(row[2:10])):
        return STANDARD
    # Three columns say little, so they must open the file, and the second must not be a bare lineage.
    is_short = (
        is_first
        and len(row) == len(SHORT)
        and not split_label(row[1])[0]
        and re.fullmatch(r"(100|[0-9]{2})[.,][0-9]{1,3}", row[2])
    )
    return SHORT if is_short else []


def _layout(source: Source, given: list[str]) -> Layout | None:
    for number, line in source.head:
        for delimiter in "\t" if "\t" in line else ";,":
            row = split_hit(line, delimiter)
            columns = _columns(row, number == source.head[0][0])
            is_header = columns == column_names(row)
            if not line.startswith("#") and (len(row) >= len(given) if given else columns):
                return Layout(given or columns, delimiter, number if is_header else 0)
    return None


def fits(source: Source) -> bool:
    layout = None if blast7.fits(source) else _layout(source, [])
    # Under a header of ranks, the many integers are read counts.
    return layout is not None and (layout.header_line > 0 or not wide.ranked_header(source))


def read(source: Source, context: Context) -> RawCalls:
    written = (context.options.columns or "").replace("std", " ".join(STANDARD))
    given = column_names(re.sub(r"^\s*(6|7|10)\b", "", written).replace(",", " ").replace("+", " ").split())
    if (layout := _layout(source, given)) is None:
        cause = f"no row has the {len(given)} columns that were given."
        raise source.error(source.head[0][0], cause, "Give --columns as you gave -outfmt.")
    raw = hit_calls(source, context, layout)
    if not given and layout.columns == SHORT:
        raw.notes.append("The three columns were read as query, subject and percent identity.")
    return raw


FORMAT = Format[Reader](
    "blast6",
    "Search hits from BLAST or vsearch: query, subject, percent identity and nine more columns.",
    fits=fits,
    read=read,
    command="blastn -query queries.fasta -db reference -outfmt 6 -out FILE\n"
    "vsearch --usearch_global queries.fasta --db reference.fasta --id 0.7 --maxaccepts 10 "
    "--blast6out FILE",
    details="See [search hits](#search-hits). The file does not record its columns: if you chose others, "
    'give them as `--columns "qseqid sacc pident length bitscore"`, or add them as a header.',
    aliases=("blast", "vsearch", "blast6out", "vsearch-blast6out"),
)
