"""The rank labels that stand before names, such as `g__`, `g:` and `genus:`."""

import re

from taxbench.taxonomy.ranks import KNOWN, MAIN, rank_name

# A main rank may be cut to any length. The rest are RESCRIPt's, MetaPhlAn's and USEARCH's.
SHORT_LABELS = {rank[:length]: rank for rank in MAIN for length in range(1, len(rank))} | {
    "sk": "domain", "sgr": "supergroup", "ks": "subkingdom", "dv": "division", "dvs": "subdivision",
    "ps": "subphylum", "sc": "superclass", "cs": "subclass", "ci": "infraclass", "so": "superorder",
    "os": "suborder", "sf": "superfamily", "fs": "subfamily", "ss": "subspecies", "ssp": "subspecies",
    "ssb": "subspecies", "st": "strain", "t": "strain",
}  # fmt: skip
# Levels of NCBI's taxonomy that are not used as ranks.
UNRANKED = [
    "no_rank", "norank", "clade", "cellular_root", "infraphylum", "subcohort", "subsection", "series",
    "species_subgroup", "varietas", "forma", "isolate",
]  # fmt: skip
WORDS = "|".join(sorted([*KNOWN, *UNRANKED, "superkingdom"], key=len, reverse=True)).replace("_", "[_ ]")
LABEL = rf"(?:(?i:{WORDS}|{'|'.join(SHORT_LABELS)})|[a-z]{{1,2}}|sub)(?:__|:)|[a-z]{{3}}__"
LABELS = re.compile(rf"(?:(?:{LABEL}|D_\d+__)\s*|[dkpcofgs]_(?=[A-Z]))+")
FIRST_LABEL = re.compile(rf"({LABEL}|[dkpcofgs]_(?=[A-Z]))|((?i:{WORDS}))_")
# What a lineage may open with, where it follows an ID in a FASTA header.
LINEAGE_START = (
    rf"(?:(?i:{WORDS}|sk|[dkpcofg])__|D_0__|(?:{LABEL})[^,;|]*[,;] ?(?:{LABEL})"
    r"|(?:(?i:root)|cellular[ _]organisms|Bacteria|Archaea|Eukaryota"
    r"|Fungi|Animalia|Metazoa|Plantae|Viridiplantae)[;|])"
)
WITH_TAXID = re.compile(r"\D.*_\d+")


def without_labels(name: str) -> str:
    found = LABELS.match(name)
    return name[found.end() :] if found else name


def split_label(text: str) -> tuple[str, str]:
    """A name's label in lower case, which is empty if it has none, and the name."""
    if not (found := FIRST_LABEL.match(text.lstrip('"'))):
        return "", text
    if found[1]:
        return found[1].rstrip("_:").lower(), text
    # One underscore also numbers taxa, as in `genus_12`. Only `genus_Vitis_3603` is sure to be a label.
    name = text[found.end() :]
    return found[2].lower(), name if WITH_TAXID.fullmatch(name) else text


def labelled_rank(label: str) -> str:
    """The rank that a label stands for, or else the label itself."""
    return SHORT_LABELS.get(label) or rank_name(label)
