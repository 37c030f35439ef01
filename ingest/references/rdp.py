"""The RDP Classifier's training sets, and sequences downloaded from RDP."""

import pandas as pd

from taxbench.ingest.references.headers import Dialect
from taxbench.ingest.references.library import Request
from taxbench.ingest.references.lineages import by_label_or_position
from taxbench.taxonomy.items import Items
from taxbench.taxonomy.ranks import main_ranks, rank_name
from taxbench.taxonomy.signs import TO_SPECIES, Path, sure_rank

RANKS = TO_SPECIES[:-1]


def place(items: Items, request: Request) -> pd.DataFrame:
    if "rootrank" in items.names.categories:
        pairs = (zip(path[2::2], path[1::2], strict=False) for path in items.all_paths())
        names = pd.DataFrame(map(dict, pairs), dtype="str").rename(columns=rank_name)
        return names[main_ranks(list(names), request.ranks)]
    if not _has_optional_ranks(items):
        return by_label_or_position(items, request)
    items.notes.append(
        "The lineages vary in depth, so names were placed by their endings, with the last as the genus. "
        "To be sure, give the training set's file of ranks as the taxonomy."
    )
    paths = items.all_paths()
    inner = {path[:depth] for path in paths for depth in range(len(path))}
    placed = [_place_by_endings(path, path in inner) for path in paths]
    return pd.DataFrame(placed, columns=list(RANKS), dtype="str")


def _has_optional_ranks(items: Items) -> bool:
    """Whether this is a 16S set to genus, in which some lineages have a subclass or a suborder."""
    prokaryotes = items.names[items.positions == 0].isin(["Bacteria", "Archaea"]).all()
    return prokaryotes and items.names.categories.str.contains('ineae"?$').any()


def _place_by_endings(path: Path, is_inner: bool) -> dict[str, str]:
    clades = path if is_inner or sure_rank(path[-1]) or len(path) < 3 else path[:-1]
    names = dict(zip(RANKS, path if len(clades) == 5 and not is_inner else clades[:3], strict=False))
    for name in clades[2:]:
        if rank := "family" if name.startswith("Family ") else sure_rank(name):
            names = {other: each for other, each in names.items() if each != name} | {rank: name}
    if len(path) > len(RANKS) and len(clades) < len(path):
        names.setdefault("family", "" if clades[-1].strip('"').endswith("ineae") else clades[-1])
    return names | ({"genus": path[-1]} if len(clades) < len(path) else {})


DIALECT = Dialect(
    "rdp",
    "FASTA with headers such as `>id Root;Bacteria;Bacillota` or `>id Lineage=Root;rootrank;…`. "
    "A training set's file of ranks (`id*name*parent*depth*rank`) can be given as the taxonomy.",
    r"\s(?:Lineage=)?(?P<lineage>(?:Root|root|ROOT);.*)",
    place,
    origin="From the RDP Classifier's raw training data.",
)
