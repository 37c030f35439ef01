"""How fast each prediction reader is, on simulated results over 20,000 species.

    python perf/predictions.py [--queries 100000 1000000] [--blast-rows 5000000] [--formats sintax rdp]

Each figure is one `taxbench convert` to /dev/null, less the time to convert a file of 20 queries.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import lru_cache
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests" / "predictions"))
import simulated  # noqa: E402

from taxbench.cli.reading import METHODS  # noqa: E402

SPECIES = 20_000
TAXBENCH = Path(sys.executable).with_name("taxbench")
HITS_PER_QUERY = 10


def measure(file: Path, options: dict[str, str]) -> tuple[float, float, float]:
    """Wall seconds, CPU seconds and peak megabytes."""
    flags = [part for name, value in options.items() for part in (f"--{name.replace('_', '-')}", value)]
    start = time.perf_counter()
    command = [TAXBENCH, "convert", file, *flags]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    _, status, used = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(process.communicate()[1])
    return time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024


def report(
    label: str, file: Path, options: dict[str, str], start_up: tuple[float, ...], limit: float
) -> None:
    wall, cpu, peak = measure(file, options)
    wall, cpu = wall - start_up[0], cpu - start_up[1]
    print(f"{label:32} {wall:7.2f} {cpu:7.2f} {wall / limit:9.2f} {peak:8.0f}", flush=True)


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
        start_up = min(measure(*tiny) for _ in range(3))
        print(f"Start-up: {start_up[0]:.2f} s\n{'':32}  wall s   CPU s  of limit  peak MB")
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
