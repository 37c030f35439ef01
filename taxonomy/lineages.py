"""The one parser of lineages, for libraries and for calls: texts become names, and labels become ranks.

Lineages without labels go on to `placing`.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from taxbench.taxonomy.items import Items
from taxbench.taxonomy.labels import LABEL, labelled_rank, split_label
from taxbench.taxonomy.ranks import KNOWN, in_order
from taxbench.taxonomy.signs import SAMPLE, sign

# AMPtk writes its method, score and hit before the lineage.
OPENING = r"^tax=|^[A-Z]{2,3}\|[0-9.]+\|[^;]*;|^(?:BOLD:)?[\w.|-]+;([dk]:[^;]*;?)$"
# PR2's SINTAX edition has no letter for a supergroup, and uses these for its top three ranks.
PR2_LETTERS = {"kingdom": "domain", "domain": "supergroup", "phylum": "division"}
LABELLED_COMMA = rf",\s*({LABEL})"
MARK = "\x1f"


def split_names(texts: pd.Series, separator: str) -> tuple[np.ndarray, pd.Series]:
    """The trimmed parts of each text, and the number of the text that each is from."""
    parts = pc.split_pattern(as_arrow(texts.str.removesuffix(separator)), separator)
    names = pd.Series(pc.utf8_trim_whitespace(parts.values), dtype="str")
    return pc.list_parent_indices(parts).to_numpy().astype(np.int32), names


def split_lineages(texts: pd.Series) -> tuple[np.ndarray, pd.Series]:
    """As `split_names`, at semicolons. A lineage that has none is split at its bars or commas."""
    if texts.str.contains(r"^(?:tax=|[A-Z]{2,3}\|[0-9]|[^;]*;[dk]:)").any():
        texts = texts.str.replace(OPENING, r"\1", regex=True)
    texts = texts.str.removesuffix(";")
    parted = texts.str.contains(";", regex=False)
    if parted.all():
        return split_names(texts, ";")
    if not parted.any() and texts.str.contains(rf"^[a-z]:|,\s*(?:{LABEL})").any():
        return split_lettered(texts)
    others = texts.str.replace(LABELLED_COMMA, r";\1", regex=True) if parted.any() else texts
    others = others.str.replace("|", ";", regex=False)
    if parted.any() or others.str.contains(";", regex=False).any():
        return split_names(texts.where(parted, others), ";")
    # The comma before an author's year is part of the name.
    return split_names(
        texts.str.replace(",", MARK).str.replace(MARK + "( ?[0-9]{4})", r",\1", regex=True), MARK
    )


def split_lettered(texts: pd.Series) -> tuple[np.ndarray, pd.Series]:
    """Split `k:A,p:B` at the commas before a label only, since `Aus bus (Pennant, 1777)` is one name."""
    if not texts.str.contains(",[^a-z]|,[a-z][^:]").any():
        return split_names(texts, ",")
    return split_names(
        texts.str.removesuffix(",").str.replace(LABELLED_COMMA, MARK + r"\1", regex=True), MARK
    )


def as_arrow(texts: pd.Series) -> pa.Array:
    values = pa.array(texts, pa.large_string())
    return values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values


def by_labels(items: Items, given: Sequence[str] = (), *, strict: bool = True) -> pd.Categorical | None:
    """The ranks that the labels name, or None unless most names have one.

    A label that is no rank is passed over, unless the ranks `given` rename it. A name without a label is
    refused if `strict`, and else gives None.
    """
    texts = items.names.categories.tolist()
    if items.novel.any() or not any(split_label(text)[0] for text in texts[:SAMPLE]):
        return None  # A novel call has no label, so only its position tells its rank.
    written, names = zip(*map(split_label, texts), strict=True)
    codes, labels = pd.factorize(pd.Series(written, dtype="str").replace("", None))
    has_label = codes >= 0
    if has_label.sum() * 2 <= (has_label | items.is_name).sum():
        return None
    codes = np.where(items.positions < 0, -1, codes.astype(np.int16)[items.names.codes])
    if (stray := (codes < 0) & items.named).any():
        if not strict:
            return None
        cause = f'"{items.names[stray.argmax()]}" has no rank label, unlike the other names.'
        raise items.error(stray.argmax(), cause, "Add its label.")
    meant = _meanings(labels.tolist(), codes)
    used = np.bincount(codes + 1, minlength=len(meant) + 1)[1:] > 0
    ranks = [rank for rank, is_used in zip(meant, used, strict=True) if is_used and rank]
    if unknown := [rank for rank in ranks if rank not in (*KNOWN, *given) and len(given) != len(ranks)]:
        if len(unknown) == len(ranks):
            return None
        items.notes.append(f"Labels that name no rank were passed over: {', '.join(unknown)}.")
    ranks = in_order([rank for rank in dict.fromkeys(ranks) if rank not in unknown])
    items.rename(names)
    depths = np.array([*(ranks.index(rank) if rank in ranks else -1 for rank in meant), -1], np.int16)
    return with_pr2_ranks(items, pd.Categorical.from_codes(depths[codes], ranks))


def with_pr2_ranks(items: Items, ranks: pd.Categorical) -> pd.Categorical:
    """The ranks, put right if the domains are labelled as kingdoms, above a rank labelled as the domain."""

    def are_domains(rank: str) -> bool:
        names = items.names[(ranks == rank) & items.named].unique()
        return sum(sign(name) == "domain" for name in names) * 2 > len(names)

    is_pr2 = {"kingdom", "domain"} <= set(ranks.categories) and are_domains("kingdom")
    if not is_pr2 or are_domains("domain") or {"supergroup", "division"} & set(ranks.categories):
        return ranks
    ranks = ranks.rename_categories(lambda rank: PR2_LETTERS.get(rank, rank))
    return ranks.reorder_categories(in_order(ranks.categories.tolist()))


def _meanings(labels: list[str], codes: np.ndarray) -> list[str]:
    """The rank of each label. In SILVA, a superkingdom lies below the domain, and `sp` is a superphylum."""
    meant = {label: labelled_rank(label) for label in labels}
    if {"d", "domain"} & {*labels}:
        meant |= {label: "" for label in ("sk", "superkingdom") if label in labels}
    if {"sp", "p"} <= {*labels} and labels.index("p") in codes[1:][codes[:-1] == labels.index("sp")]:
        meant["sp"] = "superphylum"
    return list(meant.values())
