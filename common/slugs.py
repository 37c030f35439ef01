"""File names for users' names."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

RESERVED = re.compile(r"|index|readme|con|prn|aux|nul|com\d|lpt\d")  # by MkDocs or Windows


def slugs(names: Iterable[str]) -> dict[str, str]:
    """A file name for each name that is safe anywhere, and distinct even where letter case is ignored."""
    plain = {name: _plain(name) for name in names}
    uses = Counter(plain.values())
    return {
        name: slug
        if uses[slug] == 1 and not RESERVED.fullmatch(slug)
        else f"{slug}_{_digest(name)}".lstrip("_")
        for name, slug in plain.items()
    }


def new_slug(name: str, taken: set[str]) -> str:
    """A file name for one more name, which is added to those `taken`."""
    slug = stem = slugs([name])[name]
    number = 1
    while slug in taken:
        slug = f"{stem}-{(number := number + 1)}"
    taken.add(slug)
    return slug


def _plain(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    return "-".join(re.findall(r"[a-z0-9]+", letters))[:60]


def _digest(name: str) -> str:
    return hashlib.sha256(name.encode()).hexdigest()[:8]
