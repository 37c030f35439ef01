"""The files that give the rank of each taxon in SILVA and in RDP's training sets."""

import re

from taxbench.ingest.references.lineages import split_lineage
from taxbench.ingest.references.schemes import Path
from taxbench.ingest.text.source import Source
from taxbench.taxonomy.ranks import rank_name

SILVA = re.compile(r"(?P<path>[^\t]+;)\t\d+\t(?P<rank>\w+)(?:\t.*)?")
RDP = re.compile(r"(?P<id>\d+)\*(?P<name>[^*]+)\*(?P<parent>-?\d+)\*\d+\*(?P<rank>[\w ]+)")


def read_path_ranks(source: Source) -> dict[Path, str]:
    """The rank of the last name of each lineage. Empty if this is another kind of file."""
    pattern = next((each for each in (SILVA, RDP) if each.fullmatch(source.head[0][1].strip())), None)
    if pattern is None:
        return {}
    ranks = {}
    paths: dict[str, str] = {}
    for number, line in source.lines():
        if not (found := pattern.fullmatch(line.strip())):
            raise source.error(number, "the line does not give a taxon and its rank.", "Check the file.")
        if pattern is RDP:
            paths[found["id"]] = f"{paths.get(found['parent'], '')}{found['name']};"
        ranks[split_lineage(paths[found["id"]] if pattern is RDP else found["path"])] = rank_name(
            found["rank"]
        )
    return ranks
