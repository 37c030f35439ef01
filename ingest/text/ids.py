"""Sequence IDs, which tools pass on with more or less of the FASTA header."""

import numpy as np
import pandas as pd

from taxbench.taxonomy.labels import LINEAGE_START

PROCESS_ID = r"[A-Z0-9]+-[0-9]{2}"  # of a specimen in BOLD
PR2_FIELDS = r"\|\d+S_rRNA\|[a-z_]*\|"
UNITE_FIELDS = r"^[^|\s]*\|([^|\s]+)\|SH\d+\.\d+FU\|re[pf]s.*"
ANNOTATION = r"\s|;\w+=|###"
AFTER_ID = rf"(?:{ANNOTATION}|[;|]{LINEAGE_START}|{PR2_FIELDS}).*|;$"


def bare_ids(headers: pd.Index) -> pd.Index:
    """IDs without a description, a lineage or annotations such as `;size=42`."""
    if headers.str.contains("FU|re", regex=False).any():
        headers = headers.str.replace(UNITE_FIELDS, r"\1", regex=True)
    # Looking for a lineage is slow, and needless where something plainer ends every ID.
    is_plain = headers.str.match(rf"[^\s;|#]*(?:{ANNOTATION}|$)").all()
    return headers.str.replace(rf"^>|(?:{ANNOTATION}).*" if is_plain else rf"^>|{AFTER_ID}", "", regex=True)


def weights(headers: pd.Index) -> np.ndarray:
    """The abundance in `;size=`, or 1."""
    sizes = np.ones(len(headers))
    if (sized := headers.str.contains(r";size=[0-9]")).any():
        sizes[sized] = headers[sized].str.replace(r".*;size=([0-9]+).*", r"\1", regex=True).astype(float)
    return sizes


def find_ids(written: pd.Index, known: pd.Index) -> np.ndarray:
    """The position of each written ID among the known ones, or -1."""
    found = known.get_indexer(written)
    for shorten in (without_size, _without_description, bare_ids, _process_ids):
        if (missing := found < 0).any():
            found[missing] = known.get_indexer(shorten(written[missing]))
    # A table's IDs may be whole headers, and a FASTA made from a table has `_` for each blank in an ID.
    for respell in (bare_ids, _without_blanks):
        if (missing := found < 0).any():
            spelt = respell(known)
            sure = np.flatnonzero(~spelt.duplicated(keep=False) & (spelt != known))
            found[missing] = np.append(sure, -1)[spelt[sure].get_indexer(without_size(written[missing]))]
    return found


def without_size(ids: pd.Index) -> pd.Index:
    return ids.str.replace(r";size=.*", "", regex=True)


def _process_ids(headers: pd.Index) -> pd.Index:
    return headers.str.replace(rf"^({PROCESS_ID})\|.*", r"\1", regex=True)


def _without_blanks(ids: pd.Index) -> pd.Index:
    return ids.str.replace(r"\s+", "_", regex=True)


def _without_description(headers: pd.Index) -> pd.Index:
    return headers.str.replace(r"^>|(?:\s|;size=).*", "", regex=True)
