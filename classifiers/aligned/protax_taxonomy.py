"""The tree of taxa that PROTAX is trained on, and which of its ranks can be learned."""

from collections import Counter
from collections.abc import Collection, Iterable

from taxbench.classifiers.aligned.steps import Lineage
from taxbench.common.errors import TaxbenchError

NOVEL = "unk"
STAND_IN = "unnamed"
NOVEL_SHARE = 0.05


def taxa_by_depth(lineages: Iterable[Lineage], ranks: int) -> list[list[Lineage]]:
    """The root, and then the taxa of each rank.

    PROTAX cannot train if a branch ends above the last rank but one, so a stand-in continues it. Having no
    reference, that counts as novel.
    """
    taxa = {lineage[:depth] for lineage in lineages for depth in range(len(lineage) + 1)}
    for end in taxa - {taxon[:-1] for taxon in taxa}:
        taxa.update(end + (STAND_IN,) * extra for extra in range(1, ranks - len(end)))
    return [sorted(taxon for taxon in taxa if len(taxon) == depth) for depth in range(ranks + 1)]


def taxonomy_file(taxa: list[list[Lineage]]) -> str:
    """A line per node: number, parent, level and lineage. Each taxon's first child is the novel one."""
    numbers: dict[Lineage, int] = {(): 0}
    lines = ["0 0 0 root\n"]
    for parents, children in zip(taxa, taxa[1:], strict=False):
        novel = [(*parent, NOVEL) for parent in parents]
        for taxon in sorted(novel + children, key=lambda taxon: taxon[:-1]):
            numbers[taxon] = len(lines)
            lines.append(f"{len(lines)} {numbers[taxon[:-1]]} {len(taxon)} {','.join(taxon)}\n")
    return "".join(lines)


def novel_priors(taxa: list[list[Lineage]]) -> list[float]:
    """In species: at each rank, the novel nodes together weigh a twentieth of the known species."""
    return [NOVEL_SHARE * len(taxa[-1]) / len(parents) for parents in taxa[:-1]]


def can_learn(depth: int, taxa: list[list[Lineage]], references: Collection[Lineage], rank: str) -> bool:
    """PROTAX learns a rank from taxa with two references and a sister. False if it has nothing to choose."""
    sizes = Counter(lineage[:depth] for lineage in references if len(lineage) >= depth)
    children = Counter(taxon[:-1] for taxon in taxa[depth])
    if any(size > 1 and children[taxon[:-1]] > 1 for taxon, size in sizes.items()):
        return True
    if depth < len(taxa) - 1 and len({taxon[:-1] for taxon in sizes}) == len(sizes):
        return False
    raise TaxbenchError(
        f"PROTAX cannot learn the rank {rank}: no taxon there has both two references and a sister.\n"
        "Use a larger reference, or another classifier."
    )
