"""How two versions of a board's folder differ, and which differences a maintainer must approve."""

import unicodedata
from collections import Counter
from pathlib import Path

from taxbench.studies import manifest
from taxbench.studies.files import content_checksum, is_within
from taxbench.studies.loading import Study

CONTROLS = (".github", "requirements.txt")
Owner = tuple[str, str]  # "benchmark" or "classifier", and its name


def differing(before: Study, after: Study) -> tuple[list[manifest.Entry], list[manifest.Entry]]:
    """The entries that went, and those that came. A changed one is in both, a moved one in neither."""
    old, new = ([(_identity(entry), entry) for entry in study.entries] for study in (before, after))
    return _not_in(old, new), _not_in(new, old)


def needing_approval(owners: set[Owner], gone: list[manifest.Entry], come: list[manifest.Entry]) -> list[str]:
    """Nothing says who may change a name that is taken, so every such change is listed."""
    taken = {(kind, _looks(name)): name for kind, name in owners}
    old, new = (dict.fromkeys(map(_described, entries)) for entries in (gone, come))
    found = [f"{'Changes' if each in new else 'Removes'} {each}." for each in old]
    for entry in come:
        kind, name = owner(entry)
        if (kind, name) in owners:
            if _described(entry) not in old:
                found.append(f"Adds {_described(entry)}, under a name that is taken.")
        elif other := taken.get((kind, _looks(name))):
            found.append(f'The new {kind} "{name}" looks like "{other}".')
        if isinstance(entry, manifest.RunEntry) and entry.record:
            found.append(f"Takes on trust the date, counts and origin in the record of {_described(entry)}.")
    return list(dict.fromkeys(found))


def newcomers(owners: set[Owner], come: list[manifest.Entry]) -> list[str]:
    new = {owner(entry) for entry in come} - owners
    return [f'The {kind} "{name}".' for kind, name in sorted(new)]


def changed_controls(before: Path, after: Path) -> list[str]:
    return [
        f"Changes {name}, which decides how the board is checked and built."
        for name in CONTROLS
        if (before / name).exists() and _content(before / name) != _content(after / name)
    ]


def owner(entry: manifest.Entry) -> Owner:
    if isinstance(entry, manifest.Owned):
        return "classifier", entry.classifier
    if isinstance(entry, manifest.ClassifierEntry):
        return "classifier", entry.name
    return "benchmark", benchmark_of(entry) or ""


def benchmark_of(entry: manifest.Entry) -> str | None:
    return entry.name if isinstance(entry, manifest.AboutBenchmark) else getattr(entry, "benchmark", None)


def _described(entry: manifest.Entry) -> str:
    kind, name = owner(entry)
    if isinstance(entry, manifest.RunEntry):
        return f'the run of "{name}" on {entry.benchmark}' + (f" ({entry.reads})" if entry.reads else "")
    if isinstance(entry, manifest.Owned):
        return f'costs of "{name}" on {entry.benchmark}'
    return f'the description of "{name}"' if kind == "classifier" else f'the benchmark "{name}"'


def _identity(entry: manifest.Entry) -> str:
    public = isinstance(entry, manifest.PublicBenchmark)
    return entry.fingerprint(_content(entry._manifest.parent) if public else "")


def _not_in(
    entries: list[tuple[str, manifest.Entry]], others: list[tuple[str, manifest.Entry]]
) -> list[manifest.Entry]:
    left, found = Counter(identity for identity, _ in others), []
    for identity, entry in entries:
        left[identity] -= 1
        if left[identity] < 0:
            found.append(entry)
    return found


def _looks(name: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))


def _content(path: Path) -> list[tuple[str, str]]:
    files = [] if path.is_symlink() else sorted([path, *path.rglob("*")])
    inside = (each for each in files if is_within(path, each) and each.is_file())
    return [(each.relative_to(path).as_posix(), content_checksum(each)) for each in inside]
