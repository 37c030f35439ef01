"""raxtax, in both of its layouts."""

import numpy as np
import pandas as pd
import pyarrow as pa

from taxbench.ingest.formats import Format
from taxbench.ingest.predictions.alternatives import best_calls, build_tree
from taxbench.ingest.predictions.common import (
    Context,
    RawCalls,
    Reader,
    probabilities,
    refuse_repeats,
    refuse_scattered,
)
from taxbench.ingest.predictions.lineages import places
from taxbench.ingest.tables import Rows, are_numbers, head_cells, plain_rows
from taxbench.ingest.text.source import Source
from taxbench.taxonomy.lineages import split_lineages, split_names

ADVICE = "Check that the file is whole."


def _is_out(row: list[str]) -> bool:
    named = len(row) >= 5 and not any(row[5:]) and row[1] and not are_numbers(row[1:2])
    return bool(named) and "." in row[2] and are_numbers([*row[2].split(","), *row[3:5]])


def _is_tsv(row: list[str]) -> bool:
    row = list(filter(None, row))
    whole = len(row) >= 6 and len(row) % 2 == 0 and row[-1].isalpha() and not are_numbers(row[1:2])
    return whole and are_numbers([*row[2:-3:2], *row[-3:-1]])


def _fits(row: list[str]) -> bool:
    return _is_out(row) or _is_tsv(row)


def read(source: Source, context: Context) -> RawCalls:
    rows = plain_rows(source, _fits).unpadded()
    row, names, numbers = _from_out(rows) if (rows.widths == 5).mean() >= 0.5 else _from_tsv(rows)
    written = rows.column(0)
    query, ids = pd.factorize(written)
    refuse_scattered(source, rows.lines, query, written)
    tree = build_tree(row, names, source)
    refuse_repeats(source.name, rows.lines, query << 32 | tree.ends, written, "Remove the repeat.")
    confidence = probabilities(numbers, rows.lines[row], source)
    offers = pd.DataFrame({"row": query[row], "node": tree.nodes[row, places(row)], "confidence": confidence})
    queries = pd.DataFrame({"line": rows.lines[~written.duplicated()], "id": ids})
    return best_calls(source, context, queries, tree, offers)


def _from_out(rows: Rows) -> tuple[np.ndarray, pd.Series, pd.Series]:
    rows.refuse(rows.widths != 5, 'the row of "{}" does not have five cells.', ADVICE)
    (row, names), (scored, numbers) = split_lineages(rows.column(1)), split_names(rows.column(2), ",")
    uneven = np.bincount(row) != np.bincount(scored)
    rows.refuse(uneven, 'the row of "{}" does not have a confidence for each name.', ADVICE)
    return row, names, numbers


def _from_tsv(rows: Rows) -> tuple[np.ndarray, pd.Series, pd.Series]:
    """Each row ends in two signals and the sequence."""
    starts, widths = rows.cells.offsets.to_numpy()[:-1], rows.widths
    ends = pd.Series(rows.cells.values.take(starts + widths - 1), dtype="str")
    bad = (widths < 6) | (widths % 2 == 1) | ends.str.contains("[0-9]")
    rows.refuse(bad, 'the row of "{}" is not pairs, two signals and a sequence.', ADVICE)
    row = np.repeat(np.arange(len(rows)), (widths - 4) // 2)
    at = starts[row] + 1 + 2 * places(row)
    names, numbers = (pd.Series(rows.cells.values.take(pa.array(at + i)), dtype="str") for i in (0, 1))
    return row, names.str.strip(), numbers


FORMAT = Format[Reader](
    "raxtax",
    "raxtax.out (query, lineage, confidences, two signals) or raxtax.tsv (names and confidences in turn).",
    fits=lambda source: any(map(_fits, head_cells(source))),
    read=read,
    command="raxtax -d reference.fasta -i queries.fasta -o FOLDER",
    details="Of a query's rows, the call at each rank is the most confident taxon under the call above.",
)
