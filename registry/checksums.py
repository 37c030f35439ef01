"""The checksum of a run's calls."""

import hashlib

import pyarrow as pa
import pyarrow.compute as pc

from taxbench.taxonomy.spelling import stored_key


def calls_checksum(calls: pa.Table) -> str:
    """The same for the same rows of `store.calls`, rank by rank, however the file spelled their names."""
    digest = hashlib.sha256()
    for column in sorted(calls.column_names):
        if calls[column].null_count < len(calls):
            digest.update(column.encode())
            if column == "name":
                digest.update(_names(calls[column]))
            else:
                digest.update(
                    calls[column].fill_null(False if column == "novel" else -1).to_numpy().tobytes()
                )
    return digest.hexdigest()


def _names(names: pa.ChunkedArray) -> bytes:
    """Which calls give a name that the benchmark lacks, and the keys of those names."""
    given = pc.dictionary_encode(names.drop_null().combine_chunks())
    keys = pa.array([stored_key(name) for name in given.dictionary.to_pylist()]).take(given.indices)
    return names.is_valid().to_numpy().tobytes() + "\n".join(keys.to_pylist()).encode()
