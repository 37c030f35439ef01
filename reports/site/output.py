"""The output folder. A list of what was written there tells our files from anyone else's."""

import hashlib
import json
import signal
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from taxbench.common.errors import TaxbenchError

MANIFEST = ".taxbench-site.json"


class Output:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.home = folder / "index.html"
        if folder.exists() and not folder.is_dir():
            raise TaxbenchError(f"{folder} is a file.\nName a folder with --out.")
        self.written = self._read_manifest()
        self._refuse_to_overwrite(self.home.name)

    def kept(self, path: str) -> bytes | None:
        """A file of the earlier site, if it is still as it was written."""
        if path in self.written and (self.folder / path).is_file():
            content = (self.folder / path).read_bytes()
            if _checksum(content) == self.written[path]:
                return content
        return None

    def replace(self, files: Mapping[str, bytes | str]) -> None:
        """Make these files the site. All are written in full before the first is moved into place."""
        contents = {path: each.encode() if isinstance(each, str) else each for path, each in files.items()}
        checksums = {path: _checksum(content) for path, content in contents.items()}
        # Pages go last, so that even a killed process leaves none without its figures.
        changed = [path for path, content in contents.items() if self.kept(path) != content]
        changed.sort(key=lambda path: path.endswith(".html"))
        for path in changed:
            self._refuse_to_overwrite(path)
        self.folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".taxbench-", dir=self.folder) as scratch:
            # Until the last move, the list covers the files of both sites.
            moves = [
                (MANIFEST, _manifest(checksums | self.written)),
                *((path, contents[path]) for path in changed),
            ]
            for number, (_, content) in enumerate(moves):
                Path(scratch, str(number)).write_bytes(content)
            Path(scratch, MANIFEST).write_bytes(_manifest(checksums))
            with _uninterrupted():
                for number, (path, _) in enumerate(moves):
                    (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
                    Path(scratch, str(number)).replace(self.folder / path)
                for path in self.written.keys() - checksums.keys():
                    self._remove(path)
                Path(scratch, MANIFEST).replace(self.folder / MANIFEST)

    def _read_manifest(self) -> dict[str, str]:
        manifest = self.folder / MANIFEST
        try:
            return dict(json.loads(manifest.read_bytes())) if manifest.exists() else {}
        except (ValueError, TypeError):
            raise TaxbenchError(
                f"{manifest} is damaged, so the earlier site's files cannot be told from others.\n"
                "Build into an empty folder."
            ) from None

    def _refuse_to_overwrite(self, path: str) -> None:
        file = self.folder / path
        in_the_way = [
            self.folder / folder for folder in Path(path).parents if (self.folder / folder).is_file()
        ]
        if file.is_dir() or (file.exists() and path not in self.written):
            in_the_way.append(file)
        if in_the_way:
            raise TaxbenchError(
                f"{in_the_way[0]} was not written by taxbench, and the site needs its place.\n"
                "Move it, or name another folder with --out. Nothing was changed."
            )

    def _remove(self, path: str) -> None:
        file = self.folder / path
        if file.resolve().is_relative_to(self.folder.resolve()) and self.kept(path) is not None:
            file.unlink()
            with suppress(OSError):  # at the first folder that is not empty
                for folder in Path(path).parents[:-1]:
                    (self.folder / folder).rmdir()


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _manifest(checksums: dict[str, str]) -> bytes:
    return json.dumps(checksums, indent=0, sort_keys=True).encode()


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
