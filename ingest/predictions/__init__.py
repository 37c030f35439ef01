"""Classifiers' output: one reader a file, then one step that makes their tables uniform."""

import hashlib
import re
from dataclasses import replace

import pandas as pd

from taxbench.common.errors import InputError
from taxbench.ingest.formats import Format, choose, with_plugins
from taxbench.ingest.predictions import (
    amptk,
    anacapa,
    basta,
    bayesant,
    blast6,
    blast7,
    blca,
    boldigger,
    crest4,
    dada2,
    dnabarcoder,
    gappa,
    idtaxa,
    kraken2,
    lineage,
    long,
    megan,
    mmseqs2,
    mothur,
    mycoai,
    obitools,
    protax,
    protaxa,
    qiime2,
    raxtax,
    rdp,
    sintax,
    wide,
)
from taxbench.ingest.predictions.common import ROUNDING_NOISE, Context, RawCalls, Reader
from taxbench.ingest.predictions.normalise import Predictions, normalise
from taxbench.ingest.predictions.parts import read_in_parts
from taxbench.ingest.settings import ReadSettings
from taxbench.ingest.text.limits import MAX_NAME_LENGTH
from taxbench.ingest.text.source import Source, TableLike, path_of
from taxbench.taxonomy.names import name_key
from taxbench.taxonomy.signs import refuse_contradicted_ranks
from taxbench.taxonomy.taxa import Taxonomy

FORMATS = [
    long.FORMAT,
    wide.FORMAT,
    lineage.FORMAT,
    amptk.FORMAT,
    anacapa.FORMAT,
    basta.FORMAT,
    bayesant.FORMAT,
    blast6.FORMAT,
    blast7.FORMAT,
    blca.FORMAT,
    boldigger.FORMAT,
    crest4.FORMAT,
    dada2.FORMAT,
    dnabarcoder.FORMAT,
    gappa.FORMAT,
    idtaxa.FORMAT,
    kraken2.FORMAT,
    megan.FORMAT,
    mmseqs2.FORMAT,
    mothur.FORMAT,
    mycoai.FORMAT,
    obitools.FORMAT,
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
    file: TableLike, taxonomy: Taxonomy | None = None, options: ReadSettings | None = None
) -> Predictions:
    """Read a prediction file. With a taxonomy, the result has exactly its ranks."""
    source = Source(protax.first_level(path) if (path := path_of(file)) and path.is_dir() else file)
    context = Context(options := options or ReadSettings(), taxonomy)
    chosen = _format(source, options)
    _refuse_open_end(source)
    # Another package's reader may need the whole file, and PROTAX reads several.
    in_parts = chosen in FORMATS and chosen is not protax.FORMAT
    raw = read_in_parts(chosen.read, source, context) if in_parts else chosen.read(source, context)
    _refuse_long_names(raw, source)
    _fractions_to_percent(raw)
    for step in raw.whole_file:
        step(raw)
    written_by = _classifier(raw, source)
    predictions = normalise(raw, context, source.name)
    _refuse_taxids(predictions, context)
    if taxonomy:
        _refuse_cut_name(predictions, taxonomy, source)
    elif not context.ranks:
        refuse_contradicted_ranks(predictions.names, source.name, source.head[0][0])
    checksums = sorted({source.checksum, *context.checksums})
    checksum = hashlib.sha256("".join(checksums).encode()).hexdigest() if checksums[1:] else source.checksum
    notes = list(dict.fromkeys(context.notes + predictions.notes))
    return replace(predictions, format=chosen.name, checksum=checksum, notes=notes, written_by=written_by)


def _refuse_long_names(raw: RawCalls, source: Source) -> None:
    taxa = raw.table.get("taxon", pd.Series(dtype="str"))
    if long := [name for name in taxa.dropna().unique().tolist() if len(name) > MAX_NAME_LENGTH]:
        cause = f"a name is longer than {MAX_NAME_LENGTH:,} characters, which is the limit."
        raise source.error(raw.table["line"].iloc[(taxa == long[0]).argmax()], cause, "Check the separators.")


def _refuse_taxids(predictions: Predictions, context: Context) -> None:
    """Refuse a file whose names are all numbers, unless the taxonomy has such names."""
    names = [name for rank in predictions.names for name in predictions.names[rank].cat.categories[:100]]
    if not names or not all(map(str.isdigit, names)):
        return
    if not (context.guide and any(name in known for known in context.guide.by_key for name in names)):
        cause = f'the file has numbers, such as "{names[0]}", in place of names.'
        raise InputError(predictions.file, predictions.lines[0], cause, "Write it with names, not taxids.")


def _fractions_to_percent(raw: RawCalls) -> None:
    """No search reports only identities under 1%, and no vote is won with so small a share."""
    for score in ("identity", "consensus"):
        if score in raw.table and 0 < raw.table[score].max() <= 1 + ROUNDING_NOISE:
            raw.table[score] *= 100
            raw.notes.append(f"Every {score} is from 0 to 1, so they were read as fractions.")


def _classifier(raw: RawCalls, source: Source) -> str:
    """The classifier that the file names as its writer, if any."""
    column = raw.table.get("classifier", pd.Series(dtype="str"))
    first, *others = [name for name in column.unique() if name] or [""]
    if others:
        cause = f'the file holds calls of both "{first}" and "{others[0]}".'
        raise source.error(
            raw.table["line"].iloc[(column == others[0]).argmax()], cause, "Give each its own file."
        )
    return first


def _refuse_open_end(source: Source) -> None:
    """Refuse a file that stops inside a number or inside quotes."""
    last = source.last_bytes(1 << 16).rpartition(b"\n")[2]
    source.refuse_cut_end(re.search(rb"[\t ,;][0-9]\.$", last) or last.count(b'"') % 2)


def _refuse_cut_name(predictions: Predictions, taxonomy: Taxonomy, source: Source) -> None:
    """Refuse a file that stops in what is only the beginning of a name."""
    end = source.last_bytes(200).decode(errors="ignore")
    for name, known in zip(predictions.names.tail(1).to_numpy().ravel(), taxonomy.by_key, strict=False):
        if isinstance(name, str) and end.endswith(name) and (key := name_key(name)) not in known:
            source.refuse_cut_end(any(each.startswith(key) for each in known))


def _format(source: Source, options: ReadSettings) -> Format[Reader]:
    if options.columns and not blast7.fits(source):
        return blast6.FORMAT  # Its content cannot show what columns of the user's choice mean.
    chosen = choose(with_plugins("predictions", FORMATS), source, options.format)
    given = [name.replace("_", "-") for name in options.voting()]
    if given and chosen in FORMATS and chosen not in (blast6.FORMAT, blast7.FORMAT):
        cause = f"--{given[0]} is for search hits, but the file is in the format {chosen.name}."
        raise NotSearchHits(source.name, source.head[0][0], cause, "Leave the option out.")
    return chosen
