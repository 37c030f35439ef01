"""Tables of search hits, read in blocks since they run to gigabytes, and turned into calls."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from taxbench.common.labels import column_key
from taxbench.ingest.predictions.common import Context, RawCalls, categorical, refuse_scattered
from taxbench.ingest.predictions.subjects import subject_taxa
from taxbench.ingest.predictions.votes import Hits, decide
from taxbench.ingest.tables import Rows, line_batches, title_end
from taxbench.ingest.text.source import Source
from taxbench.taxonomy.taxa import NONE

# The names of the columns that are used: in -outfmt, in format 7's comments and in vsearch's --userfields.
SYNONYMS = {
    "query": "qseqid qacc qaccver query_id query_acc query_acc_ver",
    "subject": "sseqid sacc saccver subject_id subject_acc subject_acc_ver target",
    "identity": "pident id fident",
    "length": "alignment_length alnlen",
    "evalue": "e_value",
    "bits": "bitscore bit_score",
    "coverage": "qcovhsp query_coverage_per_hsp",
    "qcovs": "query_coverage_per_subject",
    "qlen": "query_length ql",
    "qstart": "q_start qlo",
    "qend": "q_end qhi",
}
MEANINGS = {key: name for name, keys in SYNONYMS.items() for key in keys.split()}
STANDARD = [
    "query", "subject", "identity", "length", "mismatch", "gapopen", "qstart", "qend", "sstart", "send",
    "evalue", "bits",
]  # fmt: skip
NUMBERS = ("identity", "length", "evalue", "bits")
# Where the delimiter is part of an ID, as in `;size=42` or `,p:Ascomycota`.
WITHIN_ID = {";": r";(\w+=|;)", ",": r",([a-z]:)"}


@dataclass
class Layout:
    columns: list[str]
    delimiter: str
    header_line: int = 0


def column_names(written: Sequence[str]) -> list[str]:
    return [MEANINGS.get(key, key) for key in map(column_key, written)]


def split_hit(line: str, delimiter: str) -> list[str]:
    if delimiter == "\t" and '"' not in line:
        return [cell.strip() for cell in line.split(delimiter)]
    return [cell.strip() for cell in _split(pa.array([line], pa.large_string()), delimiter)[0].as_py()]


def hit_calls(source: Source, context: Context, layout: Layout) -> RawCalls:
    table = _read(source, layout)
    lines, (query, ids) = table["line"].to_numpy(), pd.factorize(table["query"])
    refuse_scattered(source, lines, query, table["query"])
    first_lines = lines[np.diff(query, prepend=-1) > 0]
    matched = (table["subject"] != "*").to_numpy()
    if not matched.any():
        return RawCalls(pd.DataFrame({"line": first_lines, "query_id": ids, "rank": None, "taxon": None}))
    table = table if matched.all() else table[matched]
    subjects = categorical(table["subject"])
    taxonomy, taxa = subject_taxa(subjects, table["line"].to_numpy(), source, context)
    numbers = {name: table[name].to_numpy() for name in (*NUMBERS, "coverage") if name in table}
    notes: list[str] = []
    if 0 < numbers["identity"].max() <= 1:  # as MMseqs2 writes them
        numbers["identity"] = (100 * numbers["identity"]).round(9)
        notes.append("Every identity is from 0 to 1, so they were read as fractions.")
    hits = Hits(query[matched], taxa[subjects.codes], **numbers)
    taxon, identity, consensus, cut = decide(hits, len(ids), taxonomy, context.options, notes)
    if taxonomy is not context.taxonomy:
        taxon[np.append(taxonomy.taxa["placeholder"], False)[taxon]] = NONE
    row, depth = np.divmod(np.arange(taxon.size), taxon.shape[1])
    calls = {
        "line": first_lines[row],
        "query_id": pd.Categorical.from_codes(row, ids),
        "rank": pd.Categorical.from_codes(depth, taxonomy.ranks),
        "taxon": categorical(taxonomy.taxa["name"]).take(taxon.ravel(), allow_fill=True),
        "identity": np.where(taxon == NONE, np.nan, identity).ravel(),
        "consensus": np.where(taxon == NONE, np.nan, consensus).ravel(),
    }
    return RawCalls(pd.DataFrame(calls), cut=cut, notes=notes, final_ranks=True)


def _read(source: Source, layout: Layout) -> pd.DataFrame:
    if missing := [name for name in STANDARD[:3] if name not in layout.columns]:
        advice = "Search again with qseqid, sseqid and pident among the columns."
        raise source.error(source.head[0][0], f"the hits have no {missing[0]} column.", advice)
    return pd.concat([_block(rows, layout) for rows in _blocks(source, layout)], ignore_index=True)


def _block(rows: Rows, layout: Layout) -> pd.DataFrame:
    cause = f'the row of "{{}}" does not have the {len(layout.columns)} columns of a hit.'
    bad = rows.widths < len(layout.columns)
    if layout.columns != STANDARD:  # which users often follow with columns of their own
        bad |= (rows.column(len(layout.columns)) != "").to_numpy()
    rows.refuse(bad, cause, "Check that the file is whole, or give its columns with --columns.")
    at = {name: layout.columns.index(name) for name in SYNONYMS if name in layout.columns}
    block = {"line": rows.lines, "query": rows.column(at["query"]), "subject": rows.column(at["subject"])}
    for name in at.keys() & NUMBERS:
        block[name] = values = rows.numbers(at[name], name)
        bad = np.isnan(values) | ((values < 0) | (values > 100) if name == "identity" else False)
        cause = f'the {name} "{{}}" is missing or out of range.'
        rows.refuse(bad, cause, "Correct it, or give the file's columns with --columns.", at[name])
    return pd.DataFrame(block | _coverage(rows, layout.columns))


def _coverage(rows: Rows, columns: list[str]) -> dict[str, np.ndarray]:
    """The percentage of its query that each hit spans, if the columns tell."""

    def numbers(name: str) -> np.ndarray:
        return rows.numbers(columns.index(name), name)

    if "coverage" in columns:
        return {"coverage": numbers("coverage")}
    if {"qlen", "qstart", "qend"} <= set(columns):
        return {"coverage": 100 * (abs(numbers("qend") - numbers("qstart")) + 1) / numbers("qlen").clip(1)}
    if name := next((name for name in ("qcov", "qcovs") if name in columns), None):
        # The qcov of MMseqs2 is a fraction, and that of vsearch a percentage.
        return {"coverage": numbers(name) * (100 if name == "qcov" and (numbers(name) <= 1).all() else 1)}
    return {}


def _blocks(source: Source, layout: Layout) -> Iterator[Rows]:
    for lines, text in line_batches(source):
        is_hit = pc.match_substring_regex(text, r'^[\s,;"]*[^\s,;"#]').to_numpy(zero_copy_only=False)
        is_hit &= lines > max(layout.header_line, title_end(source, layout.delimiter))
        yield Rows(source, lines[is_hit], _split(text.filter(is_hit), layout.delimiter))


def _split(text: pa.Array, delimiter: str) -> pa.ListArray:
    if pc.any(pc.match_substring(text, '"')).as_py():
        text = pc.replace_substring_regex(text, f'^"|"$|"?({delimiter})"?', r"\1")
    if delimiter != "\t":
        text = pc.replace_substring_regex(text, WITHIN_ID[delimiter], "\x1f\\1")
        text = pc.replace_substring(pc.replace_substring(text, delimiter, "\t"), "\x1f", delimiter)
    return pc.split_pattern(text, "\t")
