"""Classifiers' output: one reader a file, then one step that makes their tables uniform."""

import hashlib
from dataclasses import replace

from taxbench.common.errors import InputError
from taxbench.ingest.formats import Format, choose, with_plugins
from taxbench.ingest.predictions import (
    bayesant,
    blast6,
    blast7,
    cells,
    crest4,
    dada2,
    dnabarcoder,
    gappa,
    idtaxa,
    kraken2,
    lineage,
    long,
    mothur,
    mycoai,
    protax,
    protaxa,
    qiime2,
    raxtax,
    rdp,
    sintax,
    wide,
)
from taxbench.ingest.predictions.common import Context, Reader
from taxbench.ingest.predictions.normalise import Predictions, normalise
from taxbench.ingest.predictions.options import ReadOptions
from taxbench.ingest.text.source import Source, TableLike, path_of
from taxbench.taxonomy.names import name_key
from taxbench.taxonomy.signs import refuse_contradicted_ranks
from taxbench.taxonomy.taxa import Taxonomy

FORMATS = [
    long.FORMAT,
    wide.FORMAT,
    lineage.FORMAT,
    bayesant.FORMAT,
    blast6.FORMAT,
    blast7.FORMAT,
    crest4.FORMAT,
    dada2.FORMAT,
    dnabarcoder.FORMAT,
    gappa.FORMAT,
    idtaxa.FORMAT,
    kraken2.FORMAT,
    mothur.FORMAT,
    mycoai.FORMAT,
    protax.FORMAT,
    protaxa.FORMAT,
    qiime2.FORMAT,
    raxtax.FORMAT,
    rdp.FORMAT,
    sintax.FORMAT,
]


class NotSearchHits(InputError):
    """Voting options were given for a file that holds calls."""


def read_predictions(
    file: TableLike, taxonomy: Taxonomy | None = None, options: ReadOptions | None = None
) -> Predictions:
    """Read a prediction file. With a taxonomy, the result has exactly its ranks."""
    source = Source(protax.first_level(path) if (path := path_of(file)) and path.is_dir() else file)
    context = Context(options := options or ReadOptions(), taxonomy)
    chosen = _format(source, options)
    cells.refuse_open_end(source)
    predictions = normalise(chosen.read(source, context), context, source.name)
    if taxonomy:
        _refuse_cut_name(predictions, taxonomy, source)
    elif not context.ranks:
        refuse_contradicted_ranks(predictions.names, source.name, source.head[0][0])
    checksums = sorted({source.checksum, *context.checksums})
    checksum = hashlib.sha256("".join(checksums).encode()).hexdigest() if checksums[1:] else source.checksum
    return replace(
        predictions, format=chosen.name, checksum=checksum, notes=context.notes + predictions.notes
    )


def _refuse_cut_name(predictions: Predictions, taxonomy: Taxonomy, source: Source) -> None:
    """Refuse a file that stops in what is only the beginning of a name."""
    end = cells.last_bytes(source, 200).decode(errors="ignore")
    for name, known in zip(predictions.names.tail(1).to_numpy().ravel(), taxonomy.by_key, strict=False):
        if isinstance(name, str) and end.endswith(name) and (key := name_key(name)) not in known:
            cells.refuse_cut_end(source, any(each.startswith(key) for each in known))


def _format(source: Source, options: ReadOptions) -> Format[Reader]:
    if options.columns and not blast7.fits(source):
        return blast6.FORMAT  # Its content cannot show what columns of the user's choice mean.
    chosen = choose(with_plugins("predictions", FORMATS), source, options.format)
    given = [name.replace("_", "-") for name in options.voting()]
    if given and chosen in FORMATS and chosen not in (blast6.FORMAT, blast7.FORMAT):
        cause = f"--{given[0]} is for search hits, but the file is in the format {chosen.name}."
        raise NotSearchHits(source.name, source.head[0][0], cause, "Leave the option out.")
    return chosen
