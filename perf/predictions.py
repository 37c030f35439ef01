"""The time and memory of each prediction reader, on simulated results over 20,000 species.

    python perf/predictions.py [--queries 100000 1000000] [--formats sintax rdp] [--against CHECKOUT]

Each figure is one whole `taxbench convert`. With `--against`, another checkout converts the same files.
"""

import argparse
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import cache
from pathlib import Path

from measure import Cost, taxbench

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from support import simulated_predictions as simulated  # noqa: E402

from taxbench.ingest.settings import METHODS  # noqa: E402

SPECIES = 20_000
BLOCK = 50_000  # queries that are simulated; a larger file repeats them under other IDs
HITS_PER_QUERY = 10
START_UP_RUNS = 9


def convert(file: Path, options: dict[str, str], checkout: Path | None = None) -> Cost:
    flags = [part for name, value in options.items() for part in (f"--{name.replace('_', '-')}", value)]
    return taxbench("convert", file, *flags, checkout=checkout)


def report(
    label: str, file: Path, options: dict[str, str], against: Path | None, smaller: Cost | None
) -> Cost:
    cost = convert(file, options)
    growth = f"  {cost.wall / smaller.wall:4.1f}x wall {cost.cpu / smaller.cpu:4.1f}x CPU" if smaller else ""
    other = f"  against {convert(file, options, against)}" if against else ""
    print(f"{label:30} {cost}{growth}{other}", flush=True)
    return cost


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--queries", type=int, nargs="*", default=[100_000, 1_000_000])
    parser.add_argument("--blast-rows", type=int, default=5_000_000)
    parser.add_argument("--formats", nargs="*", default=simulated.FORMATS)
    parser.add_argument("--methods", nargs="*", default=METHODS)
    parser.add_argument("--against", type=Path, help="give --formats that it has")
    args = parser.parse_args()
    # Another process holds the simulated results, since a command inherits its parent's peak memory.
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(1) as writer:
        folder = Path(scratch)
        simulated.write_reference(folder, SPECIES)
        tiny = simulated.write("sintax", folder, list(simulated.queries(20)))
        checkouts = list(dict.fromkeys([None, args.against]))
        runs = [[convert(*tiny, each) for each in checkouts] for _ in range(START_UP_RUNS)]
        print(f"{'20 queries':30}", "  against ".join(str(min(each)) for each in zip(*runs, strict=True)))
        for format in args.formats:
            cost = None
            for count in args.queries:
                file, options = writer.submit(write, format, folder, count).result()
                cost = report(f"{format}, {count:,} queries", file, options, args.against, cost)
                file.unlink()
        if args.blast_rows:
            with (file := folder / "hits.tsv").open("w") as out:
                out.writelines(map(mixed_hits, simulated.queries(args.blast_rows // HITS_PER_QUERY)))
            for method in args.methods:
                options = {"reference_taxonomy": str(folder / "reference.tsv"), "method": method}
                report(f"{method}, {args.blast_rows:,} rows", file, options, args.against, None)


@cache
def block(count: int) -> list[simulated.Query]:
    """Queries with a mark in the ID and in the sequence, where each repeat puts its number."""
    found = simulated.queries(count, species=SPECIES)
    return [replace(query, id=f"Q~{query.id[1:]}", sequence="~~~" + query.sequence[3:]) for query in found]


def write(format: str, folder: Path, count: int) -> tuple[Path, dict[str, str]]:
    file, options = simulated.write(format, folder, block(min(count, BLOCK)))
    header = simulated.WRITERS.get(format, [""])[0]
    for each in folder.glob("*.nameprob") if format == "protax" else [file]:
        text = each.read_text().removeprefix(header)
        with each.open("w") as out:
            out.write(header)
            for number in range(max(1, count // BLOCK)):
                bases = f"{number:03}".translate(str.maketrans("0123456789", "ACGTRYKMSW"))
                out.write(text.replace("~~~", bases).replace("~", f"{number}_"))
    return file, options


def mixed_hits(query: simulated.Query) -> str:
    """Hits among neighbouring species, so that there is something to vote on."""
    rows = []
    for place in range(HITS_PER_QUERY):
        species = (query.species + query.percents[place % 7] % 9 * place // 3) % SPECIES
        identity, length = 100 - place * (query.species % 997) / 1000, 300 + query.species % 300
        rest = [
            length,
            place,
            0,
            1,
            length,
            1,
            length,
            f"{place + 1}e-{length // 4}",
            2 * length - place // 2,
        ]
        rows.append(simulated.row(query.id, f"R{species}", f"{identity:.3f}", *rest))
    return "".join(rows)


if __name__ == "__main__":
    main()
