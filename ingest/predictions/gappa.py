"""gappa's per-query table, which is how EPA-ng's placements become calls."""

import numpy as np
import pandas as pd

from taxbench.ingest.formats import Format
from taxbench.ingest.predictions.alternatives import best_calls, build_tree
from taxbench.ingest.predictions.common import Context, RawCalls, Reader, probabilities, refuse_repeats
from taxbench.ingest.tables import Header, Table, find_header
from taxbench.ingest.text.source import Source
from taxbench.taxonomy.lineages import split_names

# Weight that stays on a taxon is offered as a child of it with this name, as gappa does above the top rank.
DISTANT = "DISTANT"
MOST_WEIGHT = 1.02


def _header(source: Source) -> Header | None:
    return find_header(source, {"fract", "afract", "taxopath"}.issubset)


def read(source: Source, context: Context) -> RawCalls:
    table = Table(source, _header(source))
    rows = table.rows
    if "name" not in table.keys:
        cause = "this is gappa's profile of a whole sample, which names no query."
        raise source.error(
            table.header.line, cause, "Run it with --per-query-results, and give per_query.tsv."
        )
    name, text, direct, whole = (
        rows.column(table.position(key)) for key in ("name", "taxopath", "fract", "afract")
    )
    rows.refuse(text == "", 'the row of "{}" has no taxopath.', "Check that the file is whole.")
    direct, whole = (probabilities(each, rows.lines, source) for each in (direct, whole))
    (row, ids), (path, paths) = pd.factorize(name), pd.factorize(text)
    _refuse_repeats(source, rows.lines, row, path, name, direct)
    if (
        text.iloc[-1] != DISTANT
        and whole[-1] > direct[-1] + 0.01
        and len(ids) < len(rows)
        and row[-1] == row[-2]
    ):
        source.refuse_cut_end(True)  # The last taxon's children are missing.
    both = pd.Series(paths.append(paths + f";{DISTANT}"))
    tree = build_tree(*split_names(both, ";"), source)
    stays = (direct > 0) & (text != DISTANT).to_numpy()
    offers = {
        "row": np.append(row, row[stays]),
        "node": tree.ends[np.append(path, path[stays] + len(paths))],
        "confidence": np.append(whole, direct[stays]),
    }
    queries = pd.DataFrame({"line": rows.lines[~name.duplicated()], "id": ids})
    return best_calls(source, context, queries, tree, pd.DataFrame(offers), DISTANT)


def _refuse_repeats(
    source: Source, lines: np.ndarray, row: np.ndarray, path: np.ndarray, ids: pd.Series, direct: np.ndarray
) -> None:
    rule = "Each query may be classified once."
    refuse_repeats(source.name, lines, row << 32 | path, ids, rule)
    heavy = np.flatnonzero(np.bincount(row, direct)[row] > MOST_WEIGHT)
    refuse_repeats(source.name, lines[heavy], row[heavy], ids.iloc[heavy], rule)


FORMAT = Format[Reader](
    "gappa",
    "gappa's per-query table for EPA-ng's placements: name, LWR, fract, aLWR, afract and taxopath.",
    fits=lambda source: _header(source) is not None,
    read=read,
    command="gappa examine assign --jplace-path epa_result.jplace --taxon-file taxa.tsv --per-query-results",
    details="The confidence is `afract`, and the call at each rank is the heaviest child of the call "
    "above. Weight that stays on the parent and exceeds that child's is a novel call with that weight. "
    "`DISTANT` is such weight above the top rank. Leave out `--best-hit`: it drops the scores of the "
    "higher ranks.",
    aliases=("epa-ng",),
)
