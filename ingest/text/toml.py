"""Reading a user's TOML file: a manifest, a recipe or rules."""

import re
import tomllib
from typing import Any

from pydantic import ValidationError

from taxbench.common.validation import Record, causes
from taxbench.ingest.text.limits import MIB
from taxbench.ingest.text.source import Source

MAX_TOML_BYTES = 16 * MIB


def read_toml(source: Source, advice: str) -> dict[str, Any]:
    """The file's tables. `advice` follows any error."""
    if source.path.stat().st_size > MAX_TOML_BYTES:
        raise source.error(None, f"a TOML file may hold {MAX_TOML_BYTES // MIB} MiB.", "Split it.")
    try:
        return tomllib.loads(source.path.read_text("utf-8"))
    except (ValueError, RecursionError) as error:
        line = re.search(r"line (\d+)", str(error))
        raise source.error(int(line[1]) if line else None, f"this is not TOML: {error}.", advice) from None


def read_record(source: Source, kind: type[Record], advice: str, **defaults: Any) -> Record:
    """The file as one checked record."""
    try:
        return kind.model_validate(defaults | read_toml(source, advice))
    except ValidationError as error:
        raise source.error(None, causes(error, kind)[0], advice) from None
