"""Identity thresholds for each rank: the two studies' values, and the user's own."""

from collections.abc import Mapping, Sequence

from taxbench.common.errors import TaxbenchError
from taxbench.taxonomy.ranks import KNOWN, rank_name
from taxbench.taxonomy.taxa import Taxonomy

PRESETS: dict[str, dict[str, float]] = {
    "coi": {
        "class": 90,
        "order": 93,
        "family": 95,
        "subfamily": 96,
        "tribe": 96.5,
        "genus": 97,
        "species": 98,
    },
    "its": {"kingdom": 65, "phylum": 70, "class": 75, "order": 80, "family": 85, "genus": 90, "species": 98},
}
POLLEN_FLOORS = {"family": 80, "genus": 90, "species": 97}
POLLEN_SPANS = {"family": 20, "genus": 10, "species": 1}


def identity_floors(given: str | Sequence[float] | None, taxonomy: Taxonomy, notes: list[str]) -> list[float]:
    """The least identity at each rank: a preset's, a number for each rank, or `genus=95,species=98`."""
    text = (given if isinstance(given, str) else ",".join(map(str, given or []))).lower()
    # Only animals have families in -idae, and they are what COI is used for.
    animals = (
        taxonomy.taxa["name"].str.endswith("idae").sum() > taxonomy.taxa["name"].str.endswith("aceae").sum()
    )
    preset = text or ("coi" if animals else "its")
    floors = for_ranks(PRESETS.get(preset) or _parse(text, taxonomy.ranks), taxonomy.ranks)
    listed = ", ".join(f"{rank} {floor:g}" for rank, floor in zip(taxonomy.ranks, floors, strict=True))
    origin = "" if text else f" (the preset {preset}; choose others with --identities)"
    notes.append(f"Least identity{origin}: {listed}.")
    return floors


def for_ranks(values: Mapping[str, float], ranks: Sequence[str]) -> list[float]:
    """A rank with no value takes that of the next rank below that has one, or else the lowest rank's."""
    order = ranks if set(values) <= set(ranks) else KNOWN
    if strange := [rank for rank in (*ranks, *values) if rank not in order]:
        advice = f"Give --identities a number for each of {', '.join(ranks)}."
        raise TaxbenchError(
            f'The identity for the rank "{strange[0]}" cannot be used or is not known. {advice}'
        )
    having = [rank for rank in order if rank in values]
    below = (
        next((each for each in having if order.index(each) >= order.index(rank)), having[-1])
        for rank in ranks
    )
    return [values[rank] for rank in below]


def _parse(text: str, ranks: Sequence[str]) -> dict[str, float]:
    parts = [part.rpartition("=") for part in text.split(",")]
    names = [rank_name(name) for name, _, _ in parts]
    try:
        values = dict(zip(names if any(names) else ranks, (float(part[2]) for part in parts), strict=True))
    except ValueError:
        values = {}
    if not values or not all(0 <= value <= 100 for value in values.values()) or 0 < max(values.values()) <= 1:
        raise TaxbenchError(
            f"--identities must be coi, its, a percentage for each rank ({', '.join(ranks)}), "
            "or pairs such as genus=95,species=98."
        )
    return values
