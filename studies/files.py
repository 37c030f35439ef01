"""The files of a study. A manifest is a stranger's data, so it reaches nothing outside its own folder."""

import hashlib
import os
from pathlib import Path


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
