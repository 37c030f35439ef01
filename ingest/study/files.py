"""The files of a study. A manifest is a stranger's data, so it reaches nothing outside its own folder."""

import hashlib
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from taxbench.registry.errors import TaxbenchError


def inside(folder: Path, name: object) -> Path:
    """The file or folder that a manifest names. A ValueError says why it may not be read."""
    if not isinstance(name, str) or not name:
        raise ValueError("expected a path, in quotes")
    path = folder / name
    if Path(name).is_absolute() or not is_within(folder, path):
        raise ValueError(f'"{name}" leads outside the manifest\'s folder, or to a hidden file')
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises on a name that is too long)
        raise ValueError(f'there is no file "{name}" beside the manifest')
    for each in path.rglob("*") if path.is_dir() else [path]:
        if each.is_symlink() and (each.is_dir() or not is_within(folder, each)):
            raise ValueError(f'"{each.relative_to(folder)}" is a link that is not to a file of this folder')
        if not (each.is_file() or each.is_dir()):
            raise ValueError(f'"{each.relative_to(folder)}" is not an ordinary file')
    return path


def is_within(folder: Path, path: Path) -> bool:
    """Whether the path, with its links followed, stays in the folder and out of the likes of `.git`."""
    steps = Path(os.path.relpath(os.path.realpath(path), os.path.realpath(folder))).parts
    return not any(step.startswith(".") for step in steps)


def content_checksum(path: Path) -> str:
    digest = hashlib.sha256()
    for each in filter(Path.is_file, [path, *sorted(path.rglob("*"))]):
        with each.open("rb") as stream:
            digest.update(hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()


def file_name(text: str, taken: set[str]) -> str:
    """A name for the text that is safe on any file system, and new among those taken."""
    name = stem = re.sub("[^a-z0-9]+", "-", text.lower())[:60].strip("-") or "unnamed"
    number = 1
    while name in taken or re.fullmatch(r"con|prn|aux|nul|com\d|lpt\d", name):
        name = f"{stem}-{(number := number + 1)}"
    taken.add(name)
    return name


@contextmanager
def new_folder(out: Path) -> Iterator[Path]:
    """A draft whose files move to `out` once all are written. Only hidden files may be there already."""
    if out.exists() and (not out.is_dir() or any(not each.name.startswith(".") for each in out.iterdir())):
        raise TaxbenchError(f"{out} exists and is not an empty folder.\nName a new one.")
    out = out.resolve()
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out if out.exists() else out.parent, prefix=".draft-") as scratch:
        (draft := Path(scratch) / "draft").mkdir()
        yield draft
        if not out.exists():
            draft.rename(out)
        elif clashes := [each.name for each in draft.iterdir() if (out / each.name).exists()]:
            raise TaxbenchError(f"{out} already has {clashes[0]}.\nName a new folder.")
        else:
            for each in list(draft.iterdir()):
                shutil.move(each, out)
