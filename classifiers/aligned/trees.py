"""The trees around a placement: the constraint on the reference's tree, and where that is rooted."""

import io
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from Bio.Phylo import NewickIO
from Bio.Phylo.Newick import Clade

from taxbench.classifiers.aligned.steps import Lineage, Original
from taxbench.common.errors import InputError
from taxbench.taxonomy.spelling import name_key

LEAST_TIPS = 4
ADVICE = "Give one Newick tree whose tips are IDs of references, or names of their taxa."

Tree = str | list["Tree"]  # a tip, or a node's children


def read_tree(file: str | Path) -> Tree:
    def nested(clade: Clade) -> Tree:
        return [nested(child) for child in clade.clades] or clade.name or ""

    try:
        trees = list(NewickIO.parse(io.StringIO(Path(file).read_text("utf-8-sig"))))
    except (NewickIO.NewickError, ValueError):
        trees = []
    if len(trees) != 1 or not trees[0].root.clades:
        raise InputError(Path(file).name, None, "this is not one tree in Newick's format.", ADVICE)
    return nested(trees[0].root)


def newick(tree: Tree) -> str:
    return tree if isinstance(tree, str) else f"({','.join([newick(child) for child in tree])})"


def tips(tree: Tree) -> Iterator[str]:
    waiting = [tree]
    while waiting:
        if isinstance(node := waiting.pop(), str):
            yield node
        else:
            waiting += reversed(node)


def constrains(tree: Tree) -> bool:
    """Whether, unrooted, some branch has two tips on each side."""
    total = len([*tips(tree)])
    nodes = [tree]
    for node in nodes:
        if not isinstance(node, str):
            if 2 <= len([*tips(node)]) <= total - 2:
                return True
            nodes += node
    return False


def taxonomy_tree(lineages: Mapping[str, Lineage], depth: int = 0) -> Tree:
    """A clade for each taxon. A reference with a short lineage hangs from its lowest taxon."""
    ended: list[Tree] = [name for name, lineage in lineages.items() if len(lineage) == depth]
    children = defaultdict[str, dict[str, Lineage]](dict)
    for name, lineage in lineages.items():
        if len(lineage) > depth:
            children[lineage[depth]][name] = lineage
    return _node(ended + [taxonomy_tree(members, depth + 1) for members in children.values()])


def users_tree(file: str, lineages: Mapping[str, Lineage], originals: Mapping[str, Original]) -> Tree:
    """The user's tree with references for tips. A tip that names a taxon becomes that taxon's own tree."""
    tree, shown = read_tree(file), Path(file).name
    keys = Counter(name_key(tip) or tip for tip in tips(tree) if tip)
    members, taxa = defaultdict[str, dict[str, Lineage]](dict), defaultdict[str, set[Lineage]](set)
    for name, lineage in lineages.items():
        original = originals[name]
        # The nearest label wins: the reference's own ID, and then its taxa from the lowest up.
        labels = [*enumerate(original.names, 1), (0, original.id)]
        for depth, label in reversed(labels):
            if (key := name_key(label) or label) in keys:
                members[key][name] = lineage
                taxa[key].add(lineage[:depth] or (name,))
                break
    for key, meant in taxa.items():
        highest = min(meant, key=len)
        if keys[key] > 1 or any(taxon[: len(highest)] != highest for taxon in meant):
            fault = "is in the tree twice" if keys[key] > 1 else "could mean several taxa of the reference"
            raise InputError(
                shown, None, f'the tip "{key}" {fault}.', "Put the references' IDs in its place."
            )
    if (count := sum(map(len, members.values()))) < LEAST_TIPS:
        raise InputError(shown, None, f"its tips stand for only {count} of the references.", ADVICE)
    print(f"{shown} constrains {count:,} of {len(lineages):,} references.", flush=True)
    return _grafted(tree, lambda tip: taxonomy_tree(members.get(name_key(tip) or tip, {})))


def outgroup(tree: Tree, lineages: Mapping[str, Lineage]) -> list[str]:
    """The tips on the smaller side of the branch to root on.

    That branch cuts off the largest clade of one taxon, at the highest rank that has several. No taxon that
    is a clade of the unrooted tree then holds the root.
    """
    columns = (names for names in zip(*lineages.values(), strict=True) if len(set(names)) > 1)
    taxon = dict(zip(lineages, next(columns, tuple(lineages)), strict=True))
    everything, sides = Counter(taxon.values()), list[tuple[int, Tree]]()

    def count(node: Tree) -> Counter[str]:
        below = (
            Counter([taxon[node]])
            if isinstance(node, str)
            else sum([count(each) for each in node], Counter())
        )
        sides.extend((side.total(), node) for side in (below, everything - below) if len(side) == 1)
        return below

    count(tree)
    inside = set(tips(max(sides, key=lambda side: side[0])[1]))
    return min(sorted(inside), sorted(lineages.keys() - inside), key=len)


def _grafted(tree: Tree, graft: Callable[[str], Tree]) -> Tree:
    return graft(tree) if isinstance(tree, str) else _node([_grafted(child, graft) for child in tree])


def _node(children: list[Tree]) -> Tree:
    """Without empty children, and with no node of one child, which IQ-TREE refuses."""
    kept = [child for child in children if child]
    return kept[0] if len(kept) == 1 else kept
