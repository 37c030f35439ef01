"""A matrix or data frame that R's `saveRDS` wrote, as DADA2's sequence tables are kept."""

import warnings
from io import BytesIO

import pandas as pd

from taxbench.common.errors import InputError
from taxbench.ingest.text.frames import frame_text

ADVICE = "Save a matrix with row and column names, or a data frame, with saveRDS() or write.csv()."


def is_rds(content: bytes) -> bool:
    return content.startswith(b"X\n\0\0\0")


def rds_text(content: bytes, file: str) -> bytes:
    """The table as tab-separated text."""
    import rdata

    try:
        with warnings.catch_warnings(action="ignore"):  # of R's classes that have no match in Python
            table = rdata.read_rds(BytesIO(content))
    except Exception as error:  # rdata has no error of its own.
        raise InputError(file, None, f"it is not a whole R data file ({error}).", ADVICE) from error
    if len(getattr(table, "coords", ())) == 2:
        table = table.to_pandas().rename_axis(index=None, columns=None)
    if not isinstance(table, pd.DataFrame):
        raise InputError(file, None, "it holds no table with named rows and columns.", ADVICE)
    return b"".join(frame_text(table))
