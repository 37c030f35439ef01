"""The rank labels that stand before names, such as `g__`, `g:` and `genus:`."""

import re

from taxbench.taxonomy.ranks import KNOWN, MAIN, rank_name

# A main rank may be cut to any length, and another as far as it stays unique.
# The rest are RESCRIPt's, MetaPhlAn's and USEARCH's.
SHORT_LABELS = {rank[:length]: rank for rank in MAIN for length in range(1, len(rank))} | {
    "sk": "domain", "sgr": "supergroup", "ks": "subkingdom", "dv": "division", "dvs": "subdivision",
    "ps": "subphylum", "sc": "superclass", "cs": "subclass", "ci": "infraclass", "so": "superorder",
    "os": "suborder", "sf": "superfamily", "fs": "subfamily", "ss": "subspecies", "ssp": "subspecies",
    "ssb": "subspecies", "tr": "tribe", "st": "strain", "t": "strain",
}  # fmt: skip
# Levels of NCBI's taxonomy that are not used as ranks.
UNRANKED = [
    "no_rank", "norank", "clade", "cellular_root", "infraphylum", "subcohort", "subsection", "series",
    "species_subgroup", "varietas", "forma", "isolate",
]  # fmt: skip
WORDS = "|".join(sorted([*KNOWN, *UNRANKED, "superkingdom"], key=len, reverse=True)).replace("_", "[_ ]")
# MEGAN writes `[G] Morus`, and MMseqs2 `g_Morus`, or `-_rosids` for a node without a rank.
LABEL = (
    rf"(?:(?i:{WORDS}|{'|'.join(SHORT_LABELS)})|[a-z]{{1,2}}|sub)(?:__|:)|[a-z]{{3,12}}__"
    r"|\[(?:SK|[DKPCOFGS])\] |-_"
)
ONE_LETTER = "[dkpcofgs]_(?=[A-Z])"
LABELS = re.compile(rf"(?:(?:{LABEL}|[A-Za-z]_?\d+__|{ONE_LETTER})\s*)+")
FIRST_LABEL = re.compile(rf"({LABEL}|{ONE_LETTER})|((?i:{WORDS})|[dkpcofgs])_")
# What a lineage may open with, where it follows an ID in a FASTA header.
LINEAGE_START = (
    rf"(?:(?i:{WORDS}|sk|[dkpcofg])__|D_0__|(?:{LABEL})[^,;|]*[,;] ?(?:{LABEL})"
    r'|"?(?:(?i:root)|cellular[ _]organisms|Bacteria|Archaea|Eukaryota|Fungi|Animalia|Metazoa|Plantae'
    r'|Viridiplantae)"?[;|]|[A-Z][a-z]+(?:;[^;=\s]*){4})'
)


def without_labels(name: str) -> str:
    found = LABELS.match(name)
    return name[found.end() :] if found else name


def split_label(text: str) -> tuple[str, str]:
    """A name's label in lower case, which is empty if it has none, and the name."""
    if not (found := FIRST_LABEL.match(text.lstrip('"'))):
        return "", text
    if found[1]:
        return found[1].strip("_:[] ").lower(), text
    # One underscore may belong to the name: it does in `genus_12`, but not in `genus_Vitis_3603` or `s_alba`.
    name, after = text[found.end() :], r"\D.*_\d+" if found[2][1:] else r"\D{3}.*|"
    return found[2].lower(), name if re.fullmatch(after, name) else text


def labelled_rank(label: str) -> str:
    """The rank that a label stands for, or else the label itself."""
    longer = [rank for rank in KNOWN if rank.startswith(label)]
    return SHORT_LABELS.get(label) or (longer[0] if len(longer) == 1 else rank_name(label))
