"""Classifiers' output: one reader a file, then one step that makes their tables uniform."""

from dataclasses import replace
from typing import Unpack

from taxbench.ingest.formats import choose
from taxbench.ingest.predictions import long, wide
from taxbench.ingest.predictions.common import Context, ReadOptions
from taxbench.ingest.predictions.normalise import Predictions, normalise
from taxbench.ingest.source import Source
from taxbench.ingest.taxonomy import Taxonomy
from taxbench.registry.paths import PathLike

FORMATS = [long.FORMAT, wide.FORMAT]


def read_predictions(
    file: PathLike, taxonomy: Taxonomy | None = None, **options: Unpack[ReadOptions]
) -> Predictions:
    """Read a prediction file. With a taxonomy, the result has exactly its ranks."""
    source = Source(file)
    context = Context(options, taxonomy)
    chosen = choose(FORMATS, source, options.get("format"))
    predictions = normalise(chosen.read(source, context), context, source.name)
    return replace(predictions, format=chosen.name, checksum=source.checksum)
