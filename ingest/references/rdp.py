"""The RDP Classifier's training sets, and sequences downloaded from RDP."""

from collections.abc import Sequence

from taxbench.ingest.references.headers import Dialect
from taxbench.ingest.references.library import Request
from taxbench.ingest.references.lineages import Lineages, by_label_or_position
from taxbench.ingest.references.placing import Placed, sure_rank
from taxbench.ingest.references.schemes import TO_SPECIES, Path
from taxbench.taxonomy.ranks import main_ranks, rank_name

RANKS = TO_SPECIES[:-1]


def place(lineages: Lineages, request: Request) -> tuple[Sequence[str], list[Placed]]:
    paths = lineages.paths
    if paths[0][:1] == ("rootrank",):
        placed = [dict(zip(map(rank_name, path[2::2]), path[1::2], strict=False)) for path in paths]
        return main_ranks({rank for names in placed for rank in names}, request.ranks), placed
    if not _has_optional_ranks(paths):
        return by_label_or_position(lineages, request)
    request.notes.append(
        f"{lineages.source.name}: the lineages vary in depth, so names were placed by their endings, "
        "with the last as the genus. To be sure, give the training set's file of ranks as the taxonomy."
    )
    inner = {path[:depth] for path in paths for depth in range(len(path))}
    return RANKS, [_place_by_endings(path, path in inner) for path in paths]


def _has_optional_ranks(paths: list[Path]) -> bool:
    """Whether this is a 16S set to genus, in which some lineages have a subclass or a suborder."""
    prokaryotes = all(path[:1] in [("Bacteria",), ("Archaea",)] for path in paths)
    return prokaryotes and any(name.strip('"').endswith("ineae") for path in paths for name in path)


def _place_by_endings(path: Path, is_inner: bool) -> Placed:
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
    r"\s(?:Lineage=)?(?P<lineage>Root;.*)",
    place,
    origin="From the RDP Classifier's raw training data.",
)
