"""The species of a SILVA record, from the organism that its submitter named."""

import re

NO_EPITHET = ("phage", "virus", "endosymbiont", "symbiont", "environmental", "enrichment")


def with_organism(names: dict[str, str], organism: str) -> dict[str, str]:
    """Add the species, if the organism is of the lineage's genus. It may also be a host, or a virus."""
    words = organism.split()
    length = 2 if words[:1] == ["Candidatus"] else 1
    if len(words) <= length or words[length] in NO_EPITHET or not words[length][0].islower():
        return names
    genus, stated = " ".join(words[:length]), names.get("genus", "")
    # SILVA has genera such as `Escherichia-Shigella` and `Clostridium sensu stricto 1`.
    if genus != stated and genus not in re.split("[-/]| sensu stricto.*", stated):
        return names
    return names | {"species": organism if words[length].endswith(".") else f"{genus} {words[length]}"}
