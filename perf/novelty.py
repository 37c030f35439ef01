"""Time `taxbench classify` beside `vsearch --sintax` and Kraken 2, on the real data in ../shared.

All get the same files and two threads, and read both strands. Every figure is a whole command, start-up
included, with the compiled code cached. `million` is simulated from real COI barcodes, and vsearch's time
for it is scaled from one read and 200.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from measure import Cost, measure, taxbench

INPUTS = Path(__file__).with_name("novelty_inputs.py").resolve()
SINTAX = "vsearch --db reference.fasta --strand both --threads 2 --tabbedout sintax.tsv --sintax"
KRAKEN_BUILD = "kraken2-build --db kraken --threads 2 --no-masking"
KRAKEN = "kraken2 --db kraken --threads 2 --output kraken.tsv reads.fasta"
SAMPLE = 200
ACCURACY = """
SELECT classifier, round(100 * avg(value), 1) AS accuracy FROM metrics
WHERE metric = 'accuracy' AND setting = 'AR' AND partition = 'all' AND rank IN ('family', 'genus', 'species')
GROUP BY ALL ORDER BY ALL
"""


def shown(label: str, cost: Cost) -> Cost:
    print(f"  {label:<34}{cost}", flush=True)
    return cost


def first_reads(count: int) -> str:
    Path(file := f"first-{count}.fasta").write_text(
        "".join(Path("reads.fasta").read_text().splitlines(True)[: 2 * count])
    )
    return file


def classify(reads: str, *arguments: str, checkout: Path | None = None) -> Cost:
    program = (checkout / ".venv" / "bin" if checkout else Path(sys.executable).parent) / "taxbench"
    return measure(program, "classify", reads, "--threads", 2, *arguments, keep_output=True)


def novelty(checkout: Path | None = None) -> dict[str, Cost]:
    name = "other" if checkout else "novelty"
    classify(first_reads(1), "--reference", "one.fasta", checkout=checkout)  # fills most of numba's cache
    costs = {
        "from the FASTA": classify(
            "reads.fasta", "--reference", "reference.fasta", "--save-model", name, checkout=checkout
        ),
        "from a saved model": classify("reads.fasta", "--model", name, checkout=checkout),
    }
    Path(f"{name}.tsv").write_text(costs["from a saved model"].output)
    for label, cost in costs.items():
        shown(f"{name} {label}", cost)
    shown(f"{name}, one read", classify(first_reads(1), "--model", name, checkout=checkout))
    return costs


def sintax(scaled: bool) -> Cost:
    if not scaled:
        return shown("SINTAX", measure(*SINTAX.split(), "reads.fasta"))
    one, some = (shown(f"SINTAX, {n}", measure(*SINTAX.split(), first_reads(n))) for n in (1, SAMPLE))
    times = (Path("reads.fasta").read_text().count(">") - 1) / (SAMPLE - 1)
    wall, cpu = one.wall + (some.wall - one.wall) * times, one.cpu + (some.cpu - one.cpu) * times
    return shown("SINTAX, scaled", Cost(wall, cpu, some.mebibytes))


def kraken() -> None:
    build = f"{KRAKEN_BUILD} --add-to-library kraken/library.fasta && {KRAKEN_BUILD} --build"
    shown("Kraken 2, building", measure("sh", "-c", build))
    shown("Kraken 2 from its database", measure(*KRAKEN.split()))


def score(with_sintax: bool) -> None:
    files = ["--reference", "reference.fasta", "--queries", "reads.fasta", "--query-taxonomy", "truth.tsv"]
    taxbench("benchmark", "add", "job", "--marker", "any", *files)
    options = {"novelty": [], "kraken": ["--reference-taxonomy", "kraken/taxonomy"]}
    if with_sintax:
        options["sintax"] = ["--threshold", 0.8]
    for name, more in options.items():
        taxbench("submit", f"{name}.tsv", "--benchmark", "job", "--classifier", name, *more)
    print(measure(Path(sys.executable).with_name("taxbench"), "sql", ACCURACY, keep_output=True).output)


def compare(job: str, against: Path | None, scored: bool) -> None:
    # In a process of its own, since a command's peak memory starts from that of its parent.
    print(measure(sys.executable, INPUTS, job, keep_output=True).output, end="", flush=True)
    Path("one.fasta").write_text(f">r;tax=g:Morus,s:Morus_alba\n{'ACGGTCATTGCA' * 9}\n")
    costs, peer = novelty(), sintax(scaled=job == "million")
    for label, cost in costs.items():
        speed = f"{peer.wall / cost.wall:.1f} times as fast {label} ({peer.cpu / cost.cpu:.1f} by CPU time)"
        print(f"  {speed}, in {cost.mebibytes / peer.mebibytes:.2f} times the memory")
    if against:
        novelty(against)
    kraken()
    if scored:
        score(with_sintax=job != "million")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="+", choices=["its2", "coi", "16s", "million"])
    parser.add_argument("--against", type=Path, metavar="CHECKOUT", help="Time another checkout as well.")
    parser.add_argument("--score", action="store_true", help="Give each tool's accuracy as well.")
    given = parser.parse_args()
    checkout = given.against and given.against.resolve()
    for job in given.jobs:
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            compare(job, checkout, given.score)
