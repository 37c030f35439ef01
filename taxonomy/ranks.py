"""Rank names: their order and their synonyms."""

from collections.abc import Collection, Sequence

from taxbench.common.errors import InputError, TaxbenchError
from taxbench.common.labels import column_key

MAX_RANKS = 30  # Scoring keeps one bit per rank in a 32-bit integer.

KNOWN = [
    "realm", "domain", "supergroup", "kingdom", "subkingdom", "superphylum", "phylum", "division",
    "subphylum", "subdivision", "superclass", "class", "subclass", "infraclass", "cohort", "superorder",
    "order", "suborder", "infraorder", "parvorder", "superfamily", "family", "subfamily", "supertribe",
    "tribe", "subtribe", "genus", "subgenus", "section", "species_group", "species", "subspecies", "variety",
    "strain",
]  # fmt: skip
MAIN = ("domain", "kingdom", "phylum", "class", "order", "family", "genus", "species")
SECONDARY = set(KNOWN) - {*MAIN, "division"}
SYNONYMS = {"superkingdom": "domain"}


def rank_name(text: str) -> str:
    """A rank as it is stored: in lower case, with `superkingdom` as `domain`."""
    key = column_key(text)
    return SYNONYMS.get(key, key)


def parse_ranks(ranks: str | Sequence[str] | None) -> list[str]:
    """Ranks as a user gives them: a list, or one text with commas."""
    names = [rank_name(rank) for rank in (ranks.split(",") if isinstance(ranks, str) else ranks or [])]
    if "" in names or len(set(names)) < len(names) or len(names) > MAX_RANKS:
        raise TaxbenchError(
            f"The ranks must be at most {MAX_RANKS} different names, such as family,genus,species."
        )
    return names


def in_order(ranks: Sequence[str]) -> list[str]:
    """Highest first. Ranks with names of the user's own keep the order given."""
    return sorted(ranks, key=KNOWN.index) if set(ranks) <= set(KNOWN) else list(ranks)


def main_ranks(found: Collection[str], wanted: Sequence[str] = ()) -> list[str]:
    """Of the many ranks of a whole taxonomy, the main ones and any others that are wanted."""
    return [rank for rank in KNOWN if rank in found and rank in (*MAIN, *wanted)]


def rename_ranks(found: Sequence[str], given: Sequence[str], file: str) -> dict[str, str]:
    """What `--ranks` means for a file: pick among its ranks, or else rename all of them by position.

    The file may stop above the lowest of the given ranks.
    """
    meant = {new: old for old, new in match_ranks(found, given).items()}
    stops_early = 0 < len(meant) == len(found) and set(meant) == set(given[: len(meant)])
    if len(meant) == len(given) or stops_early:
        return {meant[rank]: rank for rank in given if rank in meant}
    if len(given) != len(found):
        cause = f"the file has {len(found)} ranks ({', '.join(found)}), but {len(given)} were given."
        raise InputError(file, None, cause, "Give --ranks one name for each, or some of those that it has.")
    return dict(zip(found, given, strict=True))


def match_ranks(found: Sequence[str], ranks: Sequence[str]) -> dict[str, str]:
    """The rank among `ranks` that each found rank stands for. Those that stand for none are left out."""
    matched = {rank: rank for rank in found if rank in ranks}
    for one, other in [("domain", "kingdom"), ("kingdom", "domain")]:
        # Tools call the top rank either.
        if one in found and one not in ranks and other in ranks and other not in found:
            matched[one] = other
    return matched
