"""The manual's page of formats, from the readers."""

from collections.abc import Mapping, Sequence

from taxbench.ingest import predictions, references, traces
from taxbench.ingest.formats import Format
from taxbench.ingest.predictions import votes
from taxbench.ingest.predictions.identities import POLLEN_FLOORS, POLLEN_SPANS, PRESETS


def _listed(values: Mapping[str, float]) -> str:
    return ", ".join(f"{rank} {value:g}" for rank, value in values.items())


OPENING = """\
<!-- Generated from the readers: python docs/generate.py -->

# Formats

Give taxbench each file as its tool wrote it. The format is found from the content; when two fit, the message
names both and `--format` decides. Files may be compressed, and tables may be saved as CSV, `.xlsx` or
Parquet. In Python, an open file or a DataFrame does as well, with its IDs in a column or in the index.
Another package can [add a format](guides/add-a-format.md).

## Predictions

`taxbench submit` reads these, and `taxbench convert FILE` prints any of them as the [long table](#long).
Its text is printed unchanged. For a spreadsheet use `--output csv`, which keeps `=1+1` from running as a
formula; `submit` reads that too.
"""

RANKS = """\
## Ranks of predictions

| The file has | Its names are placed |
|---|---|
| No rank names | By `--ranks`, from the top down. Otherwise by the benchmark's taxonomy or \
`--reference-taxonomy`, which also finds skipped ranks and extra nodes. With neither, by the names' endings \
(-mycota, -ales, -idae), and only if no name contradicts them. |
| Letters, or a tool's own labels | By those. Where the taxonomy has a label's names at another rank, \
as when seven letters were used for class to species, they go to that rank. |
| A hand-made header | By the header. One that the names contradict is refused. |

For a file with rank names, `--ranks` picks some of them, or renames all of them in order. `domain` and
`kingdom` stand for each other at the top. Whatever is placed by a taxonomy or by endings, or is left out, is
reported on standard error.
"""

HITS = f"""\
## Search hits

`--method` turns each query's hits into calls. The subjects' lineages come from `--reference-taxonomy`, or
else from the benchmark's reference, or else from the subjects' own IDs (`;tax=…`).

| Method | The call at each rank |
|---|---|
| `first-hit` | The taxon of the first hit in the file. The default. |
| `threshold` | The same, where the hit's identity reaches the rank's value in `--identities`. \
A hit that spans under {votes.MIN_COVERAGE}% of its query is passed over. |
| `lca` | The taxon that all hits share whose score is within `--near-best` percent of the best \
(default {votes.NEAR_BEST:g}). |
| `top-hit` | The taxon with the best score. |
| `top-hit-plus` | The taxon with the best score, then the most hits. |
| `top-n` | The taxon with the most hits, then the best score. |
| `top-n-plus` | As `top-n`, among the hits that are longer than {votes.MIN_LENGTH}, have an E-value under \
{votes.MAX_EVALUE:g}, reach an identity ({_listed(POLLEN_FLOORS)}, or `--identities`) and are near the best \
identity (in points: {_listed(POLLEN_SPANS)}). |

The score is the bit score, or the identity where there is none, as with vsearch. The four `top` methods are
the pollen study's. They sort the hits by score, identity and length, and keep the first `--max-hits` (default
{votes.MAX_HITS}). Each rank is decided on its own, and a tie goes to the name that sorts first. Hits with no
name at a rank vote as one group, lose ties, and give no call if they win.

`--identities` takes a percentage for each rank, pairs such as `genus=95,species=98`, or one of the novel-taxa
study's sets. A rank with no value takes that of the next rank below it. By default, `threshold` uses `coi`
for a reference of animals and `its` for any other, and says so.

- `coi`: {_listed(PRESETS["coi"])}
- `its`: {_listed(PRESETS["its"])}

The standard columns do not tell how much of the query a hit spans. For `threshold`, search with
`-outfmt "6 std qcovhsp"` and give `--columns "std qcovhsp"`; `qcovs`, `qcov` or `qlen` will do too.
Identities that all lie from 0 to 1 are read as fractions, here and in tables.

Each call keeps its `identity`, that of its taxon's first hit, and its `consensus`, the percentage of the kept
hits that name the taxon. Neither is a probability, so hits have no confidence.
"""

TRACES = """\
## Resource traces

`submit --trace` reads these. A command that failed, was killed or is still running is no cost. Unless a
later try of it finished, its whole stage (training or classifying) has no cost, since the other commands did
only part of the work. A trace with nothing else is refused. If a tool reports failure after doing its work,
as CREST4 4.3.7 does, time it as `sh -c 'COMMAND; true'`.
"""


def formats_page() -> str:
    parts = [
        OPENING,
        *map(_section, predictions.FORMATS),
        RANKS,
        HITS,
        "## References and queries\n\nThe `benchmark` commands, `audit` and `classify` read these.\n",
        _list(references.FORMATS),
        TRACES,
        _list(traces.FORMATS),
    ]
    return "\n".join(parts)


def _section(format: Format) -> str:
    parts = [f"### {format.name}", format.description, format.details]
    if format.command:
        parts.append(f"```text\n{format.command}\n```")
    return "\n\n".join(filter(None, parts)) + "\n"


def _list(formats: Sequence[Format]) -> str:
    items = (
        f"- **{each.name}**: {each.description} {each.details}".rstrip()
        + (f"<br>`{each.command}`" if each.command else "")
        for each in formats
    )
    return "\n".join(items) + "\n"
