"""Ranks for lineages without labels: by their names' positions, or by where a taxonomy has the names."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import cache

import numpy as np
import pandas as pd

from taxbench.common.wording import counted
from taxbench.taxonomy.items import Items, grouped, known_depths
from taxbench.taxonomy.ranks import KNOWN, SECONDARY, match_ranks
from taxbench.taxonomy.signs import GIVE_RANKS, SAMPLE, Path, evidence, guess_ranks, sure_rank
from taxbench.taxonomy.taxa import Taxonomy

UNPLACED = -1


def by_position(items: Items, given: Sequence[str], usual: Sequence[str] = ()) -> pd.Categorical:
    """Read lineages from the top down. In one that skips a rank, the names below the gap move down."""
    ranks, depths = list(given), items.positions.copy()
    if items.named.any():
        # The user may have counted the root nodes among the ranks.
        roots = (depths[items.rows == items.rows[items.named.argmax()]] < 0).sum()
        above = min(roots, next((depth for depth, rank in enumerate(given) if rank in KNOWN), 0))
        ranks = [*given[:above], *_ranks(items, given[above:], usual)]
        _move_down(items, depths, ranks[above:], checked=not given)
        depths[depths >= 0] += above
    if not given and (lost := items.novel & (depths >= len(ranks)) & (ranks[-1:] != ["species"])).any():
        cause = "the lineages have no rank names, and the rank of this novel call cannot be told."
        raise items.error(lost.argmax(), cause, f"{GIVE_RANKS}.")
    return _as_ranks(depths, ranks)


def depths_with_gaps(path: Path, ranks: Sequence[str], seen: Mapping[str, Collection[int]]) -> list[int]:
    """Each name's depth: where whole lineages have it, or where its ending puts it, if there is room."""
    depths: list[int] = []
    for index, name in enumerate(path):
        depth = depths[-1] + 1 if depths else 0
        likely = seen.get(name) or _sure_depths(name, ranks)
        room = [each for each in likely if depth <= each <= len(ranks) - len(path) + index]
        depths.append(min(room, default=depth))
    return depths


def _sure_depths(name: str, ranks: Sequence[str]) -> list[int]:
    rank = sure_rank(name)
    # PR2 keeps old names at new ranks, such as the class Syndiniales.
    return [ranks.index(rank)] if rank in ranks and "supergroup" not in ranks else []


def _ranks(items: Items, given: Sequence[str], usual: Sequence[str]) -> Sequence[str]:
    """The ranks of the positions. Those that are given may also pick among the ones that the names show."""
    written = items.in_lineages_of(items.named) & ~items.novel & (items.names != "")
    last = np.where(written, items.positions, -1).argmax()
    width = items.positions[last] + 1
    if len(given) == width:
        return given
    sampled = (items.rows % (items.rows[-1] // SAMPLE + 1) == 0) | (items.rows == items.rows[last])
    sample = items.in_lineages_of(sampled & items.named) & ~items.novel & (items.positions < width)
    paths = list(dict.fromkeys(items.paths(sample)))
    guessed = guess_ranks(paths) or (usual if len(usual) == width else ())
    if guessed and len(match_ranks(guessed, given)) == len(given):
        items.notes.append(f"The lineages have no rank names, and were read as {', '.join(guessed)}.")
        return guessed
    if not given:
        raise items.error(last, "the lineages have no rank names, nor do the names tell.", f"{GIVE_RANKS}.")
    if (beyond := items.named & (items.positions >= len(given))).any():
        name = items.names[beyond.argmax()]
        cause = f'the lineage has more names than the {len(given)} ranks given: "{name}" has no rank.'
        raise items.error(beyond.argmax(), cause, "Give --ranks a name for every level of the lineages.")
    for depth, rank in evidence(paths).items():
        if rank in given and not match_ranks([rank], given[depth : depth + 1]):
            cause = f"name {depth + 1} of the lineages looks like a {rank}, not a {given[depth]}."
            raise items.error(last, cause, f"{GIVE_RANKS}.")
    return given


def _move_down(items: Items, depths: np.ndarray, ranks: Sequence[str], *, checked: bool) -> None:
    """Correct the `depths` in short lineages that skip a rank. If `checked`, refuse any skip that is left."""
    codes, texts = items.names.codes, items.names.categories.tolist()
    short = (depths >= 0) & ~items.in_lineages_of(depths >= len(ranks) - 1)
    if short.any():
        known = np.zeros((len(texts), len(ranks)), bool)
        known[codes[items.named & ~short], depths[items.named & ~short]] = True
        for code in np.unique(codes[short & items.named & ~known.max(axis=1)[codes]]):
            known[code, _sure_depths(texts[code], ranks)] = True
        misplaced = short & known.max(axis=1)[codes] & ~known[codes, depths.clip(0, len(ranks) - 1)]
        chosen = items.in_lineages_of(misplaced)
        seen = {texts[code]: np.flatnonzero(known[code]).tolist() for code in np.unique(codes[chosen])}
        placed = cache(lambda path: depths_with_gaps(path, ranks, seen))
        depths[chosen] = [depth for path in items.paths(chosen) for depth in placed(path)]
        if (moved := depths != items.positions).any():
            count, line = len(np.unique(items.rows[moved])), items.lines[moved.argmax()]
            items.notes.append(f"A rank is skipped in {counted(count, 'lineage')}, first on line {line}.")
    if checked and "supergroup" not in ranks:
        _refuse_skips(items, depths, ranks)


def _refuse_skips(items: Items, depths: np.ndarray, ranks: Sequence[str]) -> None:
    """Refuse a name that stands above its rank, unless its lineage has a fitting name there too."""
    texts, codes = items.names.categories, items.names.codes
    for rank, ending in [("order", "ales"), ("family", "aceae")]:
        fitting = texts.str.endswith(ending)[codes] & items.named
        higher = sum(KNOWN.index(each) < KNOWN.index(rank) for each in ranks)
        filled = items.in_lineages_of((depths == higher) & (fitting | ~items.named))
        if (skips := fitting & (depths < higher) & ~filled).any():
            cause = f'the lineages have no rank names, and "{items.names[skips.argmax()]}" does not fit them.'
            raise items.error(skips.argmax(), cause, f"{GIVE_RANKS}, and leave a gap for each skipped one.")


def by_taxonomy(items: Items, taxonomy: Taxonomy) -> pd.Categorical:
    """Most files start every lineage at one rank. A lineage that does not fit that is placed on its own."""
    known = np.vstack([known_depths(items.names.categories, taxonomy), np.zeros(len(taxonomy.ranks), bool)])
    codes = np.where(items.named, items.names.codes, np.int32(len(known) - 1))
    is_known = known.max(axis=1)[codes]
    if items.named.any() and not is_known.any():
        name = items.names[items.named.argmax()]
        cause = f'the lineages have no rank names, and the taxonomy has none of their names ("{name}").'
        raise items.error(items.named.argmax(), cause, f"{GIVE_RANKS}.")
    used, offset = _used_depths(known, codes, items.positions, taxonomy.ranks)
    known, steps = known[:, used], items.positions + offset
    fits = (steps >= 0) & (steps < len(used)) & known[codes, steps.clip(0, len(used) - 1)]
    if (misplaced := is_known & ~fits).any():
        _place_each(items, steps, codes, misplaced, known, offset)
    depths = np.array([UNPLACED, *used, UNPLACED], np.int16)[steps.clip(-1, len(used)) + 1]
    depths[items.positions < 0] = UNPLACED
    if (placed := depths[items.named & (depths >= 0)]).size:
        first, last = taxonomy.ranks[placed.min()], taxonomy.ranks[placed.max()]
        items.notes.append(
            f"The lineages have no rank names. The taxonomy places them from {first} to {last}."
        )
    if len(left := items.names[items.named & (depths < 0)].unique()):
        listed = ", ".join(left[:5])
        items.notes.append(f"{len(left):,} names are at none of its ranks and were not used: {listed}.")
    depths[items.novel & (steps < 0) & (items.positions >= 0)] = 0  # Novel above the top is novel there.
    return _as_ranks(depths, taxonomy.ranks)


def _used_depths(
    known: np.ndarray, codes: np.ndarray, positions: np.ndarray, ranks: list[str]
) -> tuple[list[int], int]:
    """The depths that the file's lineages step through, and the step of their first names."""
    present = np.zeros((len(known), positions.max(initial=0) + 1), bool)
    present[codes, positions.clip(0)] = True
    names, places = np.nonzero(present)
    seen, every = known[names], list(range(len(ranks)))
    needed = [depth for depth in every if ranks[depth] not in SECONDARY or seen[:, depth].any()]
    choices = [(0, every, 0)]
    for depths in (every, needed):
        pair, step = np.nonzero(seen[:, depths])
        votes = Counter((step - places[pair]).tolist())
        choices += [(votes[offset], depths, offset) for offset in sorted(votes, key=abs)]
    return max(choices, key=lambda choice: choice[0])[1:]


def _place_each(
    items: Items, steps: np.ndarray, codes: np.ndarray, misplaced: np.ndarray, known: np.ndarray, offset: int
) -> None:
    """Correct the `steps` in the lineages that skip ranks, or have nodes that are at none."""

    @cache
    def aligned(lineage: tuple[int, ...]) -> list[int | None]:
        return _align([np.flatnonzero(known[name]).tolist() for name in lineage], offset)

    # A name with no room between two known ones is an unranked node, also where a lineage ends in it.
    chosen = items.in_lineages_of(misplaced)
    extra = {
        name
        for lineage in set(grouped(codes[chosen].tolist(), items.rows[chosen]))
        for name, step in zip(lineage, aligned(lineage), strict=True)
        if step is None and name != len(known) - 1 and not known[name].any()
    }

    @cache
    def placed(lineage: tuple[int, ...]) -> list[int]:
        rest = iter(aligned(tuple(name for name in lineage if name not in extra)))
        found = (None if name in extra else next(rest) for name in lineage)
        return [UNPLACED if step is None else step for step in found]

    chosen = items.in_lineages_of(misplaced | np.isin(codes, list(extra)))
    lineages = grouped(codes[chosen].tolist(), items.rows[chosen])
    steps[chosen] = [step for lineage in lineages for step in placed(lineage)]
    items.notes.append(
        f"{len(lineages):,} lineages skip ranks or have extra ones, and were placed name by name."
    )


def _align(options: list[list[int]], offset: int) -> list[int | None]:
    """A step for each name of a lineage, given the steps at which the taxonomy has it.

    The longest chain of known names in order is kept. The others follow on from it, or fill a gap that they
    fit exactly.
    """

    def merit(chain: list[tuple[int, int]]) -> tuple[int, int]:
        return len(chain), sum(step == index + offset for index, step in chain)

    chains: list[list[tuple[int, int]]] = []
    for index, steps in enumerate(options):
        for step in steps:
            before = [chain for chain in chains if chain[-1][0] < index and chain[-1][1] < step]
            chains.append([*max(before, key=merit, default=[]), (index, step)])
    anchors = max(chains, key=merit, default=[(0, offset)])
    found: list[int | None] = []
    for index in range(len(options)):
        above = next((step + index - at for at, step in reversed(anchors) if at <= index), None)
        below = next((step + index - at for at, step in anchors if at >= index), None)
        found.append(below if above is None else above if below in (None, above) else None)
    return found


def _as_ranks(depths: np.ndarray, ranks: Sequence[str]) -> pd.Categorical:
    return pd.Categorical.from_codes(np.where(depths < len(ranks), depths, UNPLACED), list(ranks))
