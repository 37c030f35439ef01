import random
from types import SimpleNamespace

import pytest
from support.lineage_files import RANKS, write_lineages, write_table

import taxbench

SCRIPT = "<script>window.hacked=1</script>"
IMAGE = '"><img src=x onerror=window.hacked=1>'
AWKWARD = [
    SCRIPT,
    IMAGE,
    "a|b",
    "a b",
    "=1+1",
    "../x",
    "{{ x }}",
    "'; --",
    "$x^$ *y* `z`",
    "Épichloë ×",
    "index",
]


def library(chance):
    """Simulated records by ID, each with its lineage and a sequence that evolved along it."""

    def mutated(sequence, share):
        return "".join(chance.choice("ACGT") if chance.random() < share else base for base in sequence)

    records = {}
    for f in range(8):
        family = mutated("A" * 200, 1)
        for g in range(4):
            genus = mutated(family, 0.15)
            for s in range(3):
                species = mutated(genus, 0.05)
                lineage = f"{'<b>{{Fam}}' if f == 0 else 'Fam'}{f};Gen{f}x{g};Gen{f}x{g} sp{'abc'[s]}a"
                for copy in range(2):
                    records[f"secret{f}{g}{s}{copy}"] = lineage, mutated(species, 0.01)
    return records


def write_library(folder, name, records):
    fasta = folder / f"{name}.fasta"
    fasta.write_text("".join(f">{id}\n{sequence}\n" for id, (_, sequence) in records.items()))
    return fasta, write_lineages(
        folder / f"{name}.tsv", {id: lineage for id, (lineage, _) in records.items()}
    )


def write_guesses(folder, chance, queries, lineages, skill, confident=True):
    """Calls that name a known lineage rightly as often as `skill`, and otherwise guess."""
    rows = []
    for id, (lineage, _) in queries.items():
        right = lineage in lineages and chance.random() < skill
        names = (lineage if right else chance.choice(lineages)).split(";")
        scores = sorted((round(chance.uniform(0.7 if right else 0.1, 1), 2) for _ in names), reverse=True)
        rows += [
            [id, *call[:1], "named", call[1], call[2] * confident or ""]
            for call in zip(RANKS, names, scores, strict=True)
        ]
    return write_table(folder / "calls.tsv", ["query_id", "rank", "call", "taxon", "confidence"], rows)


def write_trace(folder, seconds, megabytes):
    header = [
        "s",
        "h:m:s",
        "max_rss",
        "max_vms",
        "max_uss",
        "max_pss",
        "io_in",
        "io_out",
        "mean_load",
        "cpu_time",
    ]
    return write_table(
        folder / "trace.tsv", header, [[seconds, "0:00:00", megabytes, 1, 1, 1, 0, 0, 99, seconds]]
    )


@pytest.fixture(scope="session")
def board(made_once):
    """A site with awkward names everywhere, and simulated, leaked and cross-validated benchmarks."""
    folder = made_once("board", make_board)
    www = folder / "www"
    return SimpleNamespace(
        db=folder / "taxbench.duckdb", www=www, out=www / "sub/path", awkward=AWKWARD, benchmark=SCRIPT
    )


def add_mixed(folder, db):
    """Forty genera, each with one known query and two novel ones.

    Bold always names the known species. Shy names it for half of the known queries, and else stops at genus.
    """
    genera = [f"F{number};G{number}" for number in range(40)]
    known = {f"k{number}": f"{genus};G{number} alba" for number, genus in enumerate(genera)}
    novel = {f"n{number}": f"{genus};G{number} nigra" for number, genus in enumerate(genera)}
    novel |= {f"m{number}": f"{genus};G{number} rubra" for number, genus in enumerate(genera)}
    taxbench.add_benchmark(
        "mixed",
        marker="ITS",
        reference=write_lineages(folder / "known.tsv", {f"r{id}": each for id, each in known.items()}),
        queries=write_lineages(folder / "mixed.tsv", known | novel),
        db=db,
    )
    bold = {id: known[f"k{id[1:]}"] for id in known | novel}
    shy = {id: genera[int(id[1:])] for id in bold} | dict(list(known.items())[:20])
    for name, calls in [("Bold", bold), ("Shy", shy)]:
        taxbench.submit(
            write_lineages(folder / "calls.tsv", calls), benchmark="mixed", classifier=name, db=db
        )


def make_board(folder):
    chance = random.Random(0)
    db, records = folder / "taxbench.duckdb", library(chance)
    queries = {id: each for id, each in records.items() if id.endswith("1")}
    reference = {
        id: each
        for id, each in records.items()
        if id.endswith("0") and id[7:9] not in ("00", "01", "02", "12")
    }
    files = [*write_library(folder, "reference", reference), *write_library(folder, "queries", queries)]
    named = dict(zip(("reference", "reference_taxonomy", "queries", "query_taxonomy"), files, strict=True))
    taxbench.add_benchmark(
        SCRIPT, marker=IMAGE, description=f"{SCRIPT}\n\n---\n# x", simulated=True, db=db, **named
    )
    taxbench.add_reads(SCRIPT, reads="../short", length=100, db=db)

    def submit(benchmark, name, skill, known=reference, asked=queries, confident=True, **options):
        calls = write_guesses(
            folder, chance, asked, sorted({each for each, _ in known.values()}), skill, confident
        )
        taxbench.submit(calls, benchmark=benchmark, classifier=name, db=db, **options)

    def timed(seconds, hardware="one machine"):
        return {"traces": write_trace(folder, seconds, seconds * 10), "cores": 1, "hardware": hardware}

    submit(SCRIPT, "Best", 1, threshold=0.7, category="composition", url="javascript:alert(1)", **timed(500))
    submit(SCRIPT, "Quick", 0.98, threshold=0.7, outside_information=IMAGE, **timed(9))
    submit(SCRIPT, "Elsewhere", 0.98, threshold=0.7, **timed(1, "another machine"))
    submit(SCRIPT, "Plain", 0.5, asked=dict(list(queries.items())[5:]), confident=False, cut=True, **timed(2))
    submit(SCRIPT, "Best", 0.8, threshold=0.7, reads="../short")
    for name in AWKWARD:
        submit(SCRIPT, name, 0.3, description=name, category=IMAGE, citation=name)

    fasta, taxonomy = write_library(folder, "library", records)
    checklist = folder / "checklist.txt"
    checklist.write_text("\n".join(sorted({each.split(";")[-1] for each, _ in records.values()})[:48]))
    split = {"marker": "rbcL", "library": fasta, "taxonomy": taxonomy, "folds": 2, "db": db}
    taxbench.split_benchmark("folds", checklist=checklist, **split)
    taxbench.split_benchmark("leaky", design="leaked", **split)
    for name in ("folds", "folds-local", "leaky"):
        ids = set(
            taxbench.sql("SELECT id FROM sequences WHERE benchmark = ? AND role = 'query'", [name], db=db).id
        )
        submit(name, "Best", 0.9, records, {id: each for id, each in records.items() if id in ids})

    add_mixed(folder, db)
    taxbench.build_site(out=folder / "www" / "sub" / "path", db=db)
