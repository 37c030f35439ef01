"""The names that users give to benchmarks, markers, read sets, classifiers and columns."""

import re

from taxbench.common.errors import TaxbenchError

MAX_LENGTH = 200


def check_label(name: str, what: str) -> None:
    """Any text will do that can be seen and typed again."""
    if not name or name != name.strip() or not name.isprintable() or len(name) > MAX_LENGTH:
        raise TaxbenchError(
            f"{name[:MAX_LENGTH]!r} cannot name a {what}.\n"
            f"Use 1 to {MAX_LENGTH} printable characters, with no blank at either end."
        )


def column_key(name: str) -> str:
    """A column's name as it is compared: `Feature ID` and `#feature-id` give `feature_id`."""
    return re.sub(r"[\W_]+", "_", name.lower()).strip("_")
