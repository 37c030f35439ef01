"""Writing a file or a folder: whole or not at all, and never over what taxbench did not write.

A registry, or one of the command's own `inputs`, is not replaced even with `overwrite`.
"""

import hashlib
import json
import os
import shutil
import signal
import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from glob import escape
from pathlib import Path
from tempfile import TemporaryDirectory

import atomicswap
from filelock import FileLock, Timeout

from taxbench.common.errors import TaxbenchError
from taxbench.common.paths import PathLike, is_duckdb

Inputs = Collection[object]  # Those that are not paths, such as None or a DataFrame, are passed over.
Listing = dict[str, str]  # Each file's SHA-256, by its path within the folder.


@contextmanager
def writing_file(
    file: PathLike, *, ours: Callable[[Path], bool], overwrite: bool = False, inputs: Inputs = ()
) -> Iterator[Path]:
    """Give a draft that becomes `file` when the block ends. `ours` recognises an earlier output."""
    refuse_to_replace(file := Path(file), ours, overwrite, inputs)
    if file.exists() and not file.is_file():  # A pipe or a device, such as /dev/stdout.
        yield file
        return
    with _scratch(target := file.resolve(), target.parent) as scratch:
        yield (draft := scratch / file.name)
        draft.replace(target)


@contextmanager
def new_folder(folder: PathLike) -> Iterator[Path]:
    """Give a draft whose files move to `folder` when the block ends. It may hold only hidden files."""
    folder = _folder(folder)
    if folder.exists() and any(not each.name.startswith(".") for each in folder.iterdir()):
        raise TaxbenchError(f"{folder} exists and is not an empty folder.\nName a new one.")
    with _draft_folder(folder) as draft:
        yield draft
        if clashes := [name for name in _files(draft) if os.path.lexists(folder / name)]:
            raise TaxbenchError(f"{folder} already has {clashes[0]}.\nName a new folder.")
        _publish(draft, folder.resolve(), stale=[], may_swap=False)


@contextmanager
def writing_folder(
    folder: PathLike, kind: str, *, overwrite: bool = False, keep_edits: bool = True, inputs: Inputs = ()
) -> Iterator[Path]:
    """Give a draft that replaces the earlier output of this `kind` in `folder`. Other files there stay.

    A hidden list tells the two apart. With `keep_edits`, a listed file that has changed is the user's.
    """
    folder, list_name = _folder(folder), f".taxbench-{kind}.json"
    with _draft_folder(folder) as draft:
        yield draft
        earlier = _read_listing(folder / list_name)
        listing = {name: _checksum(draft / name) for name in _files(draft)}

        def unchanged(file: Path) -> bool:
            name = file.relative_to(folder).as_posix()
            return not Path(f"{file}.wal").exists() and _checksum(file) in (
                earlier.get(name),
                listing.get(name),
            )

        def ours(file: Path) -> bool:
            return (not keep_edits and file.relative_to(folder).as_posix() in earlier) or unchanged(file)

        for name in listing:
            refuse_to_replace(folder / name, ours, overwrite, inputs, unchanged)
        gone = [folder / name for name in earlier.keys() - listing.keys()]
        stale = [
            each for each in gone if each.is_file() and ours(each) and not _protected(each, inputs, unchanged)
        ]
        (draft / list_name).write_text(json.dumps(listing, indent=0, sort_keys=True), "utf-8")
        in_use = any(path.is_relative_to(folder.resolve()) for path in [Path.cwd(), *_paths(inputs)])
        names = [each.relative_to(folder).as_posix() for each in stale]
        _publish(draft, folder.resolve(), names, may_swap=not in_use, list_name=list_name)


def refuse_to_replace(
    file: Path,
    ours: Callable[[Path], bool],
    overwrite: bool,
    inputs: Inputs,
    unchanged: Callable[[Path], bool] | None = None,
) -> None:
    """Raise unless `file` may be written. A command calls this before any long work.

    A registry may be replaced only if it is `unchanged` since it was written as part of a folder.
    """
    if reason := _protected(file, inputs, unchanged):
        raise TaxbenchError(f"{file} {reason}.\nName another place for the output. Nothing was changed.")
    if file.is_file() and not overwrite and not ours(file):
        raise TaxbenchError(
            f"{file} exists, and is not as taxbench wrote it.\n"
            "Name another place for the output, or add --overwrite. Nothing was changed."
        )


def _protected(file: Path, inputs: Inputs, unchanged: Callable[[Path], bool] | None) -> str | None:
    """Why nothing may be written here, if that is so."""
    if file.is_dir():
        return "is a folder"
    if blocker := next((each for each in file.parents if each.is_file()), None):
        return f"cannot be made, because {blocker} is a file"
    # Inputs come first: to open a registry that this process holds would release DuckDB's lock on it.
    owners = [file, file.with_suffix("")] if file.suffix in (".wal", ".lock") else [file]
    for owner in filter(Path.is_file, owners):
        if any(each.exists() and owner.samefile(each) for each in _paths(inputs)):
            return "is one of this command's inputs"
        if is_duckdb(owner) and not (unchanged and owner == file and unchanged(file)):
            return "is a registry, or part of one"
    return None


def _paths(inputs: Inputs) -> list[Path]:
    return [Path(each).resolve() for each in inputs if isinstance(each, str | os.PathLike)]


def _folder(folder: PathLike) -> Path:
    if blocker := next((each for each in [Path(folder), *Path(folder).parents] if each.is_file()), None):
        raise TaxbenchError(f"{blocker} is a file.\nName a folder.")
    return Path(folder)


def _files(folder: Path) -> list[str]:
    found = (each for each in folder.rglob("*") if each.is_symlink() or not each.is_dir())
    return sorted(each.relative_to(folder).as_posix() for each in found)


def _checksum(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _read_listing(file: Path) -> Listing:
    try:
        listing = dict(json.loads(file.read_bytes())) if file.exists() else {}
        inside = file.parent.resolve()
        return {name: each for name, each in listing.items() if inside in (inside / name).resolve().parents}
    except (ValueError, TypeError):
        raise TaxbenchError(
            f"{file} is damaged, so the earlier output cannot be told from other files.\n"
            "Name an empty folder."
        ) from None


@contextmanager
def _draft_folder(folder: Path) -> Iterator[Path]:
    """An empty folder on the same disk. It lies beside the target if it can, so that the two can swap."""
    target = folder.resolve()
    home = next(each for each in target.parents if each.exists()) if target.parents else target
    if target.exists() and (target.is_mount() or not os.access(home, os.W_OK)):
        home = target
    with _scratch(target, home) as scratch:
        (draft := scratch / "draft").mkdir()
        yield draft


@contextmanager
def _scratch(target: Path, home: Path) -> Iterator[Path]:
    """A hidden folder for one writer. Those that killed writers left for this target are removed."""
    if not home.is_dir():
        raise TaxbenchError(f"There is no folder {home}.\nMake it, or name another place for the output.")
    prefix = f".{target.name[:50]}.taxbench-draft-"
    for left in home.glob(f"{escape(prefix)}*"):
        with suppress(Timeout, OSError), FileLock(left / ".lock", timeout=0):
            shutil.rmtree(left)
    with TemporaryDirectory(dir=home, prefix=prefix) as scratch, FileLock(Path(scratch, ".lock")):
        yield Path(scratch)


def _publish(draft: Path, folder: Path, stale: list[str], may_swap: bool, list_name: str = "") -> None:
    new = _files(draft)
    with _uninterrupted():
        if not folder.exists():
            folder.parent.mkdir(parents=True, exist_ok=True)
            draft.rename(folder)
        elif not (may_swap and folder not in draft.parents and _swap(draft, folder, {*new, *stale})):
            _move_in(draft, folder, new, stale, list_name)


def _swap(draft: Path, folder: Path, replaced: set[str]) -> bool:
    """Exchange the folders in one step, the user's files being linked into both. False if the disk cannot."""

    def left_behind(parent: str, names: list[str]) -> list[str]:
        return [name for name in names if Path(parent, name).relative_to(folder).as_posix() in replaced]

    try:
        shutil.copytree(folder, draft, True, left_behind, os.link, dirs_exist_ok=True)
        _prune(draft, replaced)
        atomicswap.swap(draft, folder)
    except OSError:
        return False
    return True


def _move_in(draft: Path, folder: Path, new: list[str], stale: list[str], list_name: str) -> None:
    """Move the files one by one. Until the last, the list names them all, so the next write can tidy up."""
    if list_name:
        both = _read_listing(draft / list_name) | _read_listing(folder / list_name)
        (interim := draft.with_name("list")).write_text(json.dumps(both), "utf-8")
        interim.replace(folder / list_name)
    for name in stale:
        (folder / name).unlink()
    _prune(folder, stale)
    # Pages follow their figures, so that none is ever without them.
    for name in sorted(new, key=lambda name: (name == list_name, name.endswith(".html"))):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(draft / name, folder / name)


def _prune(folder: Path, removed: Collection[str]) -> None:
    """Remove the folders that held nothing but these files."""
    for parent in sorted({each for name in removed for each in Path(name).parents[:-1]}, reverse=True):
        with suppress(OSError):
            (folder / parent).rmdir()


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Hold back Ctrl-C and a request to terminate until the block is done."""
    held: list[int] = []
    stops = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    handlers = {stop: signal.signal(stop, lambda number, _: held.append(number)) for stop in stops}
    try:
        yield
    finally:
        for stop, handler in handlers.items():
            signal.signal(stop, handler)
        for number in held:
            signal.raise_signal(number)
