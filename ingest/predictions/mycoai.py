"""MycoAI's predictions."""

from taxbench.ingest.formats import Format
from taxbench.ingest.predictions import wide
from taxbench.ingest.predictions.common import Context, RawCalls, Reader
from taxbench.ingest.predictions.relabel import relabelled
from taxbench.ingest.tables import Header, Table, find_header
from taxbench.ingest.text.source import Source

COLUMNS = ["", "id", "phylum", "class", "order", "family", "genus", "species"]


def _header(source: Source) -> Header | None:
    return find_header(source, lambda keys: keys[: len(COLUMNS)] == COLUMNS)


def read(source: Source, context: Context) -> RawCalls:
    return relabelled(wide.table_calls(Table(source, _header(source)), context), source, context)


FORMAT = Format[Reader](
    "mycoai",
    "MycoAI's CSV: a row number, id, phylum to species, and optionally P(phylum) to P(species).",
    fits=lambda source: _header(source) is not None,
    read=read,
    command="mycoai-classify queries.fasta --confidence --out FILE",
    details="Each rank is predicted on its own and scored as given, so a row need not be a real lineage. "
    "`submit` fills the kingdom from the phylum.",
)
