"""The folder that keeps a run's unfinished work."""

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from platformdirs import user_cache_path

from taxbench.common.errors import TaxbenchError
from taxbench.common.outputs import new_folder
from taxbench.common.paths import PathLike

NOTE, LOCK = "unfinished-run.txt", ".lock"
NOTE_TEXT = "The unfinished work of `taxbench run`. Delete this folder if you will not resume it.\n"


def work_folder(work: PathLike | None, registry: Path, run_checksum: str) -> Path:
    """Where one run works. A tool sees this path, so by default it is far from the registry."""
    name = hashlib.sha256(os.fsencode(registry.resolve()) + run_checksum.encode()).hexdigest()[:16]
    return Path(work or user_cache_path("taxbench") / "work") / name


@contextmanager
def working_in(folder: Path) -> Iterator[None]:
    """Make a run's folder, or take up the one that it left, and keep other processes out of it."""
    if not (folder / NOTE).is_file():
        try:
            with new_folder(folder) as draft:
                (draft / NOTE).write_text(NOTE_TEXT, "utf-8")
        except OSError as error:
            cause = f"The work folder {folder.parent} cannot be written: {error.strerror}."
            raise TaxbenchError(f"{cause}\nName another with --work.") from None
    try:
        with FileLock(folder / LOCK, timeout=0):
            yield
    except Timeout:
        raise TaxbenchError(f"Another process is making this very run, in {folder}.\nWait for it.") from None


def remove_work(folder: Path, folds: list[Path]) -> None:
    """Remove what the run wrote. The folder stays if it holds anything else."""
    for fold in filter(Path.exists, folds):
        shutil.rmtree(fold)
    (folder / LOCK).unlink(missing_ok=True)
    if list(folder.iterdir()) == [folder / NOTE]:
        (folder / NOTE).unlink()
        with suppress(OSError):
            folder.rmdir()
