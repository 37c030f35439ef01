"""Anacapa's Bowtie 2 BLCA output, alone or added to its table of read counts."""

import re
from dataclasses import replace

from taxbench.ingest.formats import Format
from taxbench.ingest.predictions import blca
from taxbench.ingest.predictions.common import Context, RawCalls, Reader
from taxbench.ingest.predictions.items import ranked_items
from taxbench.ingest.predictions.lineages import lineage_calls, split_last
from taxbench.ingest.tables import (
    NUMBER,
    Header,
    Table,
    find_delimiter,
    find_header,
    parse_numbers,
    plain_rows,
)
from taxbench.ingest.text.source import Source
from taxbench.taxonomy.lineages import split_names


def _header(source: Source) -> Header | None:
    return find_header(source, {"taxonomy", "taxonomy_confidence", "accessions"}.issubset)


def _fits(row: list[str]) -> bool:
    label = re.match("[a-z]{5,}:", row[1]) if len(row) > 2 else None
    return bool(label and re.match(f"{label[0]}{NUMBER};", row[2]))


def fits(source: Source) -> bool:
    return bool(_header(source) or find_delimiter(source, _fits))


def read(source: Source, context: Context) -> RawCalls:
    if header := _header(source):
        table = Table(source, header)
        rows, text, numbers = table.rows, table.column("taxonomy"), table.column("taxonomy_confidence")
    else:
        rows = plain_rows(source, _fits)
        text, numbers = rows.column(1), rows.column(2)
    rows.refuse(text == "", 'the row of "{}" has no lineage.')
    silent = text.isin([*blca.NO_ANSWER, "not_found"])
    text, numbers = text.mask(silent, ""), numbers.mask(silent, "")
    labels, scored = (each.str.replace(":[^;]*", "", regex=True) for each in (text, numbers))
    rows.refuse(labels != scored, 'the row of "{}" does not have a score for each rank.')
    row, names = split_names(text, ";")
    scores = split_last(split_names(numbers, ";")[1], ":")[1]
    items = ranked_items(row, names, blca.LABELLED)
    items["confidence"] = parse_numbers(scores, rows.lines[row], source, "score")
    return replace(lineage_calls(source, context, rows.lines, rows.column(0), items), scale="percent")


FORMAT = Format[Reader](
    "anacapa",
    "Anacapa: the query, `superkingdom:Eukaryota;phylum:…`, `superkingdom:100.0;phylum:…` and accessions.",
    fits=fits,
    typical=fits,
    read=read,
    command="anacapa_classifier.sh -o FOLDER -d Anacapa_db",
    details="Give the `.blca.out` file, or the `_taxonomy_brief.txt` or `_taxonomy_detailed.txt` table. The "
    "bootstrap scores become confidences.",
)
