"""Telling a binary table from one that is text."""

from io import BytesIO

from taxbench.ingest.counts.biom import is_biom, read_biom
from taxbench.ingest.counts.features import FeatureTable
from taxbench.ingest.counts.rds import is_rds, rds_text
from taxbench.ingest.text.archives import unpacked
from taxbench.ingest.text.source import Source, TableLike, name_of, path_of


def open_features(file: TableLike) -> FeatureTable | Source:
    """A BIOM table as it lies, or any other as text."""
    if (path := path_of(file)) is None:
        return Source(file)
    name, content = name_of(file), b"".join(unpacked(path))
    if is_biom(content):
        return read_biom(content, name)
    stream = BytesIO(rds_text(content, name) if is_rds(content) else content)
    stream.name = name
    return Source(stream)
