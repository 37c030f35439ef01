"""Ranks for lineages that do not name them: from `--ranks`, or from where a taxonomy has their names."""

from collections import Counter

import numpy as np
import pandas as pd

from taxbench.ingest.predictions.alignment import UNPLACED, place_each
from taxbench.ingest.predictions.common import Context
from taxbench.ingest.text.source import Source
from taxbench.taxonomy.names import column_keys, tidy_names
from taxbench.taxonomy.ranks import KNOWN, SECONDARY, match_ranks
from taxbench.taxonomy.taxa import Taxonomy

GIVE_RANKS = (
    "Give the ranks, highest first, with --ranks (such as kingdom,phylum,class,order,family,genus,species)"
)


def place(items: pd.DataFrame, source: Source, context: Context, notes: list[str]) -> pd.Categorical:
    """The rank of each item, from its `position`; missing for one that is not used."""
    keys = name_keys(items)
    novel = items["novel"].to_numpy() if "novel" in items else np.zeros(len(items), bool)
    named = np.array([bool(key) for key in keys])[items["taxon"].cat.codes] & ~novel
    named &= items["position"].to_numpy() >= 0
    if context.ranks:
        ranks, depth = context.ranks, _by_position(items, named, context.ranks, source)
    elif context.guide:
        ranks, depth = context.guide.ranks, _by_taxonomy(items, named, keys, context.guide, source, notes)
    else:
        ranks, depth = _guess(items, named, novel, source, notes), items["position"].to_numpy()
        if (lost := novel & (depth >= len(ranks)) & (ranks[-1:] != ["species"])).any():
            cause = "the lineages have no rank names, and the rank of this novel call cannot be told."
            raise source.error(items["line"].iloc[lost.argmax()], cause, f"{GIVE_RANKS}.")
    if novel.any():
        wanted = match_ranks(ranks, context.taxonomy.ranks) if context.taxonomy else ranks
        depth = _with_novel(depth, novel, items["row"].to_numpy(), [ranks.index(rank) for rank in wanted])
    return pd.Categorical.from_codes(np.where((depth >= 0) & (depth < len(ranks)), depth, UNPLACED), ranks)


def name_keys(items: pd.DataFrame) -> list[str]:
    """What each distinct name of the items is compared by, once it is tidy."""
    tidy = tidy_names(pd.DataFrame({"name": items["taxon"].cat.categories}))["name"]
    keys = [*column_keys(tidy), ""]
    return [keys[code] for code in tidy.cat.codes.tolist()]


def known_depths(keys: list[str], taxonomy: Taxonomy) -> np.ndarray:
    """Whether the taxonomy has each name (a row) at each rank (a column)."""
    return np.column_stack([[key in names for key in keys] for names in taxonomy.by_key])


def _guess(
    items: pd.DataFrame, named: np.ndarray, novel: np.ndarray, source: Source, notes: list[str]
) -> list[str]:
    """The ranks that the names' endings show, unless a single name speaks against them."""
    from taxbench.ingest.references.placing import sure_rank
    from taxbench.ingest.references.schemes import SAMPLE, guess_ranks

    counted = items.assign(named=named)[(items["position"] >= 0) & ~novel]
    sample = counted[counted["row"] % (items["row"].iloc[-1] // SAMPLE + 1) == 0]
    names = sample["taxon"].astype("str").where(sample["named"], "")
    paths = {tuple(path) for _, path in names.groupby(sample["row"]) if path.any()}
    ranks = list(guess_ranks(sorted(paths))) if paths else []
    placed = items.loc[named, ["line", "taxon", "position"]].drop_duplicates(["taxon", "position"])
    for line, name, position in placed.itertuples(index=False):
        if position >= len(ranks) or sure_rank(name) not in ("", ranks[position]):
            cause = f'the lineages have no rank names, and the rank of "{name}" cannot be told.'
            raise source.error(line, cause, f"{GIVE_RANKS}, or the lineages with --reference-taxonomy.")
    if ranks:
        notes.append(f"The lineages have no rank names. By their endings, they are: {', '.join(ranks)}.")
    return ranks


def _by_position(items: pd.DataFrame, named: np.ndarray, ranks: list[str], source: Source) -> np.ndarray:
    position = items["position"].to_numpy()
    # The user may have counted the root nodes among the ranks.
    roots = int((position[items["row"] == items["row"].iloc[named.argmax()]] < 0).sum())
    counted = next((index for index, rank in enumerate(ranks) if rank in KNOWN), 0)
    depth = np.where(position < 0, UNPLACED, position + min(roots, counted))
    if (beyond := named & (depth >= len(ranks))).any():
        item = items.iloc[beyond.argmax()]
        cause = (
            f'the lineage has more names than the {len(ranks)} ranks given: "{item["taxon"]}" has no rank.'
        )
        raise source.error(item["line"], cause, "Give --ranks a name for every level of the lineages.")
    return depth


def _with_novel(depth: np.ndarray, novel: np.ndarray, row: np.ndarray, wanted: list[int]) -> np.ndarray:
    """Keep each lineage's first novel call, at the first wanted rank from its own down."""
    depth = depth.copy()
    index = np.flatnonzero(novel)
    first = index[np.diff(row[index], prepend=-1) > 0]
    moved = np.array([*wanted, UNPLACED])[np.searchsorted(wanted, depth[first])]
    start = np.full(row[-1] + 1, len(row))
    start[row[first]] = first
    depth[np.arange(len(row)) > start[row]] = UNPLACED
    depth[first] = moved
    return depth


def _by_taxonomy(
    items: pd.DataFrame,
    named: np.ndarray,
    keys: list[str],
    taxonomy: Taxonomy,
    source: Source,
    notes: list[str],
) -> np.ndarray:
    """Most files start every lineage at one rank. A lineage that does not fit that is placed on its own."""
    known = known_depths([*keys, ""], taxonomy)
    codes = np.where(named, items["taxon"].cat.codes, len(keys))
    position, row = items["position"].to_numpy(), items["row"].to_numpy()
    if named.any() and not known[codes].any():
        item = items.iloc[named.argmax()]
        cause = (
            f'the lineages have no rank names, and the taxonomy has none of their names ("{item["taxon"]}").'
        )
        raise source.error(item["line"], cause, f"{GIVE_RANKS}.")
    ladder, offset = _ladder(known, codes, position, taxonomy.ranks)
    known = known[:, ladder]
    step = position + offset
    inside = (step >= 0) & (step < len(ladder))
    astray = known.max(axis=1)[codes] & ~(inside & known[codes, step.clip(0, len(ladder) - 1)])
    if astray.any():
        count = place_each(step, row, codes, position >= 0, astray, known, offset)
        notes.append(f"{count:,} lineages skip ranks or have extra ones, and were placed name by name.")
    depth = np.array([UNPLACED, *ladder, len(taxonomy.ranks)])[step.clip(-1, len(ladder)) + 1]
    depth[position < 0] = UNPLACED
    _note_placement(items["taxon"][named], depth[named], taxonomy.ranks, notes)
    return depth


def _ladder(
    known: np.ndarray, codes: np.ndarray, position: np.ndarray, ranks: list[str]
) -> tuple[list[int], int]:
    """The ranks that the file's lineages step through, and the step of their first names."""
    pairs = pd.unique(codes.astype(np.int64) << 32 | position.clip(0))
    seen, places = known[pairs >> 32], pairs & 0xFFFFFFFF
    every = list(range(len(ranks)))
    used = [depth for depth in every if ranks[depth] not in SECONDARY or seen[:, depth].any()]
    choices = [(0, every, 0)]
    for ladder in (every, used):
        pair, step = np.nonzero(seen[:, ladder])
        votes = Counter((step - places[pair]).tolist())
        choices += [(votes[offset], ladder, offset) for offset in sorted(votes, key=abs)]
    return max(choices, key=lambda choice: choice[0])[1:]


def _note_placement(names: pd.Series, depth: np.ndarray, ranks: list[str], notes: list[str]) -> None:
    used = (depth >= 0) & (depth < len(ranks))
    if used.any():
        first, last = ranks[depth[used].min()], ranks[depth[used].max()]
        notes.append(f"The lineages have no rank names. The taxonomy places them from {first} to {last}.")
    if len(left := names[~used].unique()):
        notes.append(
            f"{len(left):,} names are at none of its ranks and were not used: {', '.join(left[:5])}."
        )
