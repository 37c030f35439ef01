"""BIOM tables: JSON in version 1, and HDF5 in version 2, which QIIME 2 puts in a .qza."""

import json
from io import BytesIO

import numpy as np
import pandas as pd
from scipy.sparse import coo_array, csr_array

from taxbench.common.errors import InputError
from taxbench.ingest.counts.features import FeatureTable

HDF5 = b"\x89HDF\r\n\x1a\n"


def is_biom(content: bytes) -> bool:
    return content[:100].lstrip(b"\xef\xbb\xbf \t\r\n").startswith((HDF5, b"{"))


def read_biom(content: bytes, file: str) -> FeatureTable:
    try:
        features, samples, values = _biom_2(content) if content.startswith(HDF5) else _biom_1(content)
        values.check_format()
    except (OSError, LookupError, ValueError, TypeError, AttributeError, RecursionError) as error:
        cause = f"it is not a whole BIOM table ({error})."
        raise InputError(file, None, cause, "Copy it again, or give the counts as TSV.") from error
    return FeatureTable(pd.Index(features, dtype="str"), pd.Index(samples, dtype="str"), values)


def _biom_1(content: bytes) -> tuple[list[str], list[str], csr_array]:
    table = json.loads(content)
    features, samples = ([str(each["id"]) for each in table[axis]] for axis in ("rows", "columns"))
    data, shape = np.array(table["data"], float), (len(features), len(samples))
    if table["matrix_type"] == "dense":
        return features, samples, csr_array(data.reshape(shape))
    rows, columns, values = data.reshape(-1, 3).T
    return features, samples, coo_array((values, (rows.astype(int), columns.astype(int))), shape).tocsr()


def _biom_2(content: bytes) -> tuple[list[str], list[str], csr_array]:
    import h5py

    with h5py.File(BytesIO(content)) as table:
        features, samples = (list(table[axis]["ids"].asstr("utf-8")) for axis in ("observation", "sample"))
        parts = tuple(table["observation/matrix"][part][:] for part in ("data", "indices", "indptr"))
    return features, samples, csr_array(parts, (len(features), len(samples)), dtype=float)
