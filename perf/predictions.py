"""How fast each prediction reader is, on simulated results over 20,000 species.

    python perf/predictions.py [--queries 100000 1000000] [--blast-rows 5000000] [--formats sintax rdp]

Each figure is one `taxbench convert`, less the time to convert a file of 20 queries.
"""

import argparse
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import lru_cache
from pathlib import Path

from measure import Cost, taxbench

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from support import simulated_predictions as simulated  # noqa: E402

from taxbench.cli.reading import METHODS  # noqa: E402

SPECIES = 20_000
HITS_PER_QUERY = 10


def convert(file: Path, options: dict[str, str]) -> Cost:
    flags = [part for name, value in options.items() for part in (f"--{name.replace('_', '-')}", value)]
    return taxbench("convert", file, *flags)


def report(label: str, file: Path, options: dict[str, str], start_up: Cost, limit: float) -> None:
    cost = convert(file, options)
    wall, cpu = cost.wall - start_up.wall, cost.cpu - start_up.cpu
    print(f"{label:32} {wall:7.2f} {cpu:7.2f} {wall / limit:9.2f} {cost.mebibytes:8.0f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--queries", type=int, nargs="*", default=[100_000, 1_000_000])
    parser.add_argument("--blast-rows", type=int, default=5_000_000)
    parser.add_argument("--formats", nargs="*", default=simulated.FORMATS)
    parser.add_argument("--methods", nargs="*", default=METHODS)
    args = parser.parse_args()
    # Another process holds the simulated results, since a command inherits its parent's peak memory.
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(1) as writer:
        folder = Path(scratch)
        simulated.write_reference(folder, SPECIES)
        tiny = simulated.write("sintax", folder, list(simulated.queries(20)))
        start_up = min(convert(*tiny) for _ in range(3))
        print(f"Start-up: {start_up.wall:.2f} s\n{'':32}  wall s   CPU s  of limit  peak MiB")
        for count in args.queries:
            for format in args.formats:
                file, options = writer.submit(write, format, folder, count).result()
                report(f"{format}, {count:,} queries", file, options, start_up, 3 * count / 100_000)
                file.unlink()
        if args.blast_rows:
            with (file := folder / "hits.tsv").open("w") as out:
                out.writelines(map(mixed_hits, simulated.queries(args.blast_rows // HITS_PER_QUERY)))
            for method in args.methods:
                options = {"reference_taxonomy": str(folder / "reference.tsv"), "method": method}
                report(f"{method}, {args.blast_rows:,} rows", file, options, start_up, 3e-6 * args.blast_rows)


@lru_cache(1)
def results(count: int) -> list[simulated.Query]:
    return list(simulated.queries(count, species=SPECIES))


def write(format: str, folder: Path, count: int) -> tuple[Path, dict[str, str]]:
    return simulated.write(format, folder, results(count))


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
