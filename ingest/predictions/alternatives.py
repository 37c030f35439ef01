"""Tools that list several taxa for a query: the best one at each rank, under the call above."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from taxbench.ingest.predictions.common import Context, RawCalls, categorical
from taxbench.ingest.predictions.lineages import lineage_calls, places
from taxbench.ingest.predictions.votes import best_rows
from taxbench.ingest.text.source import Source
from taxbench.taxonomy.names import name_key

ROOT = -1
MAX_LEVELS = 100


@dataclass
class Tree:
    """The nodes on some paths. `nodes` has a row per path, and ROOT after the path's end."""

    nodes: np.ndarray
    parents: np.ndarray
    depths: np.ndarray
    names: pd.Categorical

    @property
    def ends(self) -> np.ndarray:
        return self.nodes.max(axis=1)


def build_tree(path: np.ndarray, names: pd.Series, source: Source) -> Tree:
    """From the names of each path in turn, and the path that each is from."""
    written, depth = categorical(names), places(path)
    spellings: dict[str, str] = {}
    first = [spellings.setdefault(name_key(name) or name, name) for name in written.categories.tolist()]
    taxa = categorical(pd.Series(first, dtype="str"))[written.codes]
    if depth.max() >= MAX_LEVELS:
        raise source.error(None, f"a lineage has more than {MAX_LEVELS} names.", "Check the file.")
    nodes = np.full((path[-1] + 1, depth.max() + 1), ROOT)
    levels: list[np.ndarray] = []
    for level in range(nodes.shape[1]):
        at = depth == level
        above = nodes[path[at], level - 1] if level else np.full(at.sum(), ROOT)
        codes, keys = pd.factorize(above << 32 | taxa.codes[at])
        nodes[path[at], level] = codes + sum(map(len, levels))
        levels.append(keys)
    keys = np.concatenate(levels)
    depths = np.repeat(np.arange(len(levels)), [len(each) for each in levels])
    return Tree(nodes, keys >> 32, depths, pd.Categorical.from_codes(keys & 0xFFFFFFFF, taxa.categories))


def best_calls(
    source: Source, context: Context, queries: pd.DataFrame, tree: Tree, offers: pd.DataFrame, novel: str = ""
) -> RawCalls:
    """`queries` has a `line` and an `id`; `offers` has a query's `row`, a `node` and its `confidence`.

    Of equal offers, the first wins. A node with the name in `novel` is a novel call.
    """
    levels, implied = _by_level(offers, tree)
    current = np.full(len(queries), ROOT)
    chosen = []
    for level in levels:
        level = level[tree.parents[level["node"]] == current[level["row"]]]
        won = level.iloc[best_rows(level["row"].to_numpy(), level["confidence"].to_numpy())]
        current[won["row"]] = won["node"]
        chosen.append(won)
    silent = pd.DataFrame({"row": np.flatnonzero(current == ROOT), "node": ROOT, "confidence": np.nan})
    items = pd.concat([*chosen, silent]).sort_values("row", kind="stable", ignore_index=True)
    names = tree.names if "" in tree.names.categories else tree.names.add_categories("")
    items["taxon"] = names.take(items.pop("node").to_numpy(), allow_fill=True, fill_value="")
    items["taxon"] = items["taxon"].cat.remove_unused_categories()
    items["novel"] = items["taxon"].isin([novel] if novel else [])
    raw = lineage_calls(source, context, queries["line"].to_numpy(), queries["id"], items)
    notes = (
        ["Where the file gives no score for a parent, it has the sum of its children's."] if implied else []
    )
    return replace(raw, scale="fraction", notes=notes + raw.notes)


def _by_level(offers: pd.DataFrame, tree: Tree) -> tuple[list[pd.DataFrame], bool]:
    """The offers at each depth, with the parents that were left out, and whether there were any."""
    depth = tree.depths[offers["node"]]
    levels = [offers[depth == level] for level in range(tree.nodes.shape[1])]
    implied = False
    for level in reversed(range(1, len(levels))):
        children, listed = levels[level], levels[level - 1]
        parents = children.assign(node=tree.parents[children["node"]])
        missing = parents[~offer_keys(parents).isin(offer_keys(listed))]
        if len(missing):
            sums = missing.groupby(["row", "node"], sort=False)["confidence"].sum().clip(upper=1)
            levels[level - 1], implied = pd.concat([listed, sums.reset_index()]), True
    return levels, implied


def offer_keys(offers: pd.DataFrame) -> pd.Index:
    return pd.Index(offers["row"].to_numpy(np.int64) << 32 | offers["node"].to_numpy())
