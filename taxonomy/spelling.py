"""One taxon name: what is stripped from it, when two are the same, and what counts as no name."""

import re
import unicodedata
from functools import lru_cache

from taxbench.taxonomy.labels import without_labels

# Nodes that databases put above the highest rank, by their keys.
ROOTS = {"root", "root 1", "cellular organisms", "cellular organisms 131567", "main genome"}
NO_ANSWER = (
    r"|#?n/?a|<na>|nan|none|null|[-?*]|undef|missing|other|dropped|unassigned|unresolved|undetermined|indet\.?"
    r"|no[ -]?(?:match|(?:blast )?hits?|identification|data)|not (?:assigned|available|classified|identified)"
    r"|ambiguous(?: taxa)?|multi-affiliation|incomplete ?taxonomy|broken ?record"
)
NO_NAME = re.compile(
    rf"{NO_ANSWER}|unclassified(?: .*)?|.* unclassified|unidentified \d+|(?:.* )?metagenome"
    r"|unknown(?: (?:domain|kingdom|phylum|class|order|family|genus|species))?|environmental samples?"
    # Followed by a taxon, as in `uncultured Protoventuria`, these words are part of a name.
    r"|(?:unidentified|uncultured|uncultivated)"
    r"(?: (?:.* )?(?:\w*bacterium|archaeon|fungus|\w*karyote|\w*organism|sp\.?))?"
    r"|(?:.*[ .])?incertae[ .]sedis|(?:\S+ )?spp?\.?(?::[a-z]+)?"
)
QUOTED = re.compile("[\"“]([^\"“”]*)[\"”]|['‘]([^'‘’]*)['’]")
# An accession, a rank, or NCBI's mark on a homonym: `(AB016721)`, `(class)`, `(in: plants)`, `<plants>`.
# UNITE's SINTAX edition adds the species hypothesis without brackets.
REMARK = re.compile(
    r"(?<=[^ _])(?:[ _]?[(\[](?:(?:[A-Z]{2}_)?[A-Z]{1,6}_?\d{5,}(?:[._]\d+)?|in:[ _][^()]*"
    r"|(?:super|sub)?(?:domain|kingdom|phylum|class|order|family|genus))[)\]]?|[ _]<[^<>]*>|_SH\d+\.\d+FU)$"
)
# EUKARYOME's mark on a homonym, as in `Drosophila(Metazoa)`, or a subgenus inside a binomial.
AFTER_GENUS = re.compile(r"^([A-Z][a-z]+)(?:\([A-Z][a-z]+\)|[ _]\([A-Z][a-z]+\)(?=[ _][a-z]))")
PLAIN = re.compile(r"[A-Z][A-Za-z0-9-]+(?:[ _][A-Za-z0-9-]+)*")  # with nothing to strip
SECOND_PREFIX = re.compile(r"^(?:(?:sk|[dkpcofgst])(?:__|:)|D_\d+__)?(?:sub(?:__|:))?", re.IGNORECASE)


@lru_cache(maxsize=1 << 17)
def shown_name(text: str) -> str:
    """The name as written, without its rank label, quotes, outer blanks and any remark in brackets."""
    if PLAIN.fullmatch(name := text) or PLAIN.fullmatch(name := without_labels(text)):
        return name
    name = _unquoted(without_labels(_unquoted(" ".join(unicodedata.normalize("NFC", text).split()))))
    name = AFTER_GENUS.sub(r"\1", REMARK.sub("", name))
    return name[:-1] if re.fullmatch(r"[A-Z][a-z]{2,}\.", name) else name  # GenBank's lineages end in a stop.


@lru_cache(maxsize=1 << 17)
def name_key(text: str) -> str:
    """What a name in a user's file is compared by. Empty when the text is no name."""
    key = stored_key(shown_name(text))
    return "" if NO_NAME.fullmatch(key) else key


@lru_cache(maxsize=1 << 17)
def stored_key(name: str) -> str:
    """The key of a name that is tidy already. Benchmarks' checksums rest on it, so it must never change."""
    if "__" in name or ":" in name:
        name = SECOND_PREFIX.sub("", name)
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())


def _unquoted(name: str) -> str:
    found = QUOTED.fullmatch(name)
    return (found[1] or found[2] or "").strip() if found else name
