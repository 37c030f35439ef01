"""A new repository for a public board."""

import json
import logging
import re
import shutil
from importlib.metadata import distribution
from pathlib import Path

from taxbench.common.errors import TaxbenchError
from taxbench.common.outputs import new_folder
from taxbench.common.paths import PathLike
from taxbench.studies.manifest import json_schema

TEMPLATE = Path(__file__).with_name("template")
HIDDEN = ("github", "gitignore")  # A wheel leaves out names that start with a dot.
EXAMPLE = "git+https://github.com/OWNER/taxbench@COMMIT"
REQUIREMENTS = "# taxbench is not on PyPI, so it is named by its address and never by its name alone.\n{}\n"


def init_board(folder: PathLike, *, source: str | None = None) -> Path:
    """Make a board's repository: its folders, its guide for contributors and its GitHub workflows.

    `source` is the address that the workflows install taxbench from. By default it is this copy's.
    """
    if source is not None and not re.fullmatch(r"(?:git\+)?(?:https|ssh|file)://\S+", source):
        raise TaxbenchError(f"The source must be an address that pip can install, such as {EXAMPLE}.")
    source = source or _own_source()
    with new_folder(Path(folder)) as draft:
        shutil.copytree(TEMPLATE, draft, dirs_exist_ok=True, copy_function=shutil.copyfile)
        for name in HIDDEN:
            (draft / name).rename(draft / f".{name}")
        (draft / "manifest.schema.json").write_text(json_schema(), "utf-8")
        requirement = f"taxbench @ {source}" if source else f"# taxbench @ {EXAMPLE}"
        (draft / "requirements.txt").write_text(REQUIREMENTS.format(requirement), "utf-8")
    if not source:
        logging.getLogger("taxbench").warning(
            "This taxbench was not installed from a public address. Write one into %s before you push.",
            Path(folder) / "requirements.txt",
        )
    return Path(folder)


def _own_source() -> str | None:
    origin = json.loads(distribution("taxbench").read_text("direct_url.json") or "{}")
    if not re.fullmatch(r"https://[^@\s]+", url := origin.get("url", "")):
        return None
    return f"git+{url}@{origin['vcs_info']['commit_id']}" if "vcs_info" in origin else url
