"""Files that options name. A run is known by their content, and a tool gets a copy."""

import hashlib
import shutil
from pathlib import Path
from typing import Self

from pydantic import BaseModel

from taxbench.common.errors import TaxbenchError


class GivenFile(BaseModel):
    path: Path
    sha256: str

    @classmethod
    def find(cls, given: str, option: str, words: list[str]) -> Self:
        path = Path(given).expanduser().absolute()
        if not path.is_file():
            others = f", or one of: {', '.join(words)}" if words else ""
            raise TaxbenchError(
                f'The option {option} names "{given}", which is no file.\nGive a file{others}.'
            )
        return cls(path=path, sha256=_sha256(path))

    def copy_to(self, folder: Path) -> Path:
        """The original may lie beside the truth, and may change while the folds run."""
        if _sha256(self.path) != self.sha256:
            raise TaxbenchError(f"{self.path} has changed since the run was planned.\nStart it again.")
        folder.mkdir()
        return Path(shutil.copyfile(self.path, folder / self.path.name))


def _sha256(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise TaxbenchError(f"{path} cannot be read: {error.strerror}.\nCheck the path.") from None
