"""Simulated inputs for the board's tests, and a small registry that has one of everything."""

import random

import duckdb
import tomli_w
from support.lineage_files import RANKS, write_lineages, write_table

import taxbench
from taxbench.registry.transaction import transaction
from taxbench.studies.notes import Note, store_notes

AWKWARD = [
    "<script>alert(1)</script>",
    "a|b",
    "=1+1",
    "../x",
    "{{ x }}",
    "'; --",
    'say "hi"',
    "Epichloë",
    "CON",
]


def lineages(count, seed, species=6, prefix="q"):
    """By ID. A reference drawn from fewer `species` leaves some queries novel."""
    rng = random.Random(seed)
    drawn = [(rng.randrange(3), rng.randrange(2), rng.randrange(species)) for _ in range(count)]
    return {f"{prefix}{i}": f"F{f};G{f}x{g};G{f}x{g} s{s}" for i, (f, g, s) in enumerate(drawn)}


def reference():
    every = [f"F{f};G{f}x{g};G{f}x{g} s{s}" for f in range(3) for g in range(2) for s in range(4)]
    return {f"r{i}": lineage for i, lineage in enumerate(every)}


def write_benchmark(folder, count=60):
    folder.mkdir(parents=True, exist_ok=True)
    write_lineages(folder / "reference.tsv", reference())
    write_lineages(folder / "queries.tsv", truth := lineages(count, 0))
    entry = {"name": "b", "marker": "ITS", "reference": "reference.tsv", "queries": "queries.tsv"}
    write_manifest(folder / "benchmark.toml", benchmark=[entry | {"simulated": True}])
    return truth


def write_calls(file, truth, seed, right=0.7):
    """A classifier that names only what the reference has, and is right about that often."""
    rng, known = random.Random(seed), list(reference().values())
    rows = []
    for id, lineage in truth.items():
        names = (lineage if lineage in known and rng.random() < right else rng.choice(known)).split(";")
        rows += [
            [id, rank, "named", name, round(rng.random(), 3)] for rank, name in zip(RANKS, names, strict=True)
        ]
    file.parent.mkdir(parents=True, exist_ok=True)
    return write_table(file, ["query_id", "rank", "call", "taxon", "confidence"], rows)


def write_manifest(file, **tables):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(tomli_w.dumps(tables), "utf-8")
    return file


def write_run(folder, truth, seed, classifier="c", **keys):
    write_calls(folder / "calls.tsv", truth, seed)
    run = {"benchmark": "b", "classifier": classifier, "file": "calls.tsv"} | keys
    return write_manifest(folder / "run.toml", run=[run])


def write_library(file, count, seed, prefix="r"):
    def bases(text, length):
        return "".join(random.Random(text).choices("ACGT", k=length))

    with file.open("w") as fasta:
        for id, lineage in lineages(count, seed, prefix=prefix).items():
            family, genus, species = lineage.replace(" ", "_").split(";")
            sequence = bases(family, 40) + bases(genus, 30) + bases(species, 20) + bases(id, 6)
            size = 1 + sequence.count("AA")
            fasta.write(f">{id};size={size};tax=f:{family},g:{genus},s:{species};\n{sequence}\n")
    return file


def views(db, only=None):
    """The rows of each public view, in a form that can be compared."""
    with duckdb.connect(db, read_only=True) as connection:
        names = only or [name for (name,) in connection.execute("SHOW TABLES").fetchall()]
        return {
            name: connection.execute(f"SELECT row::VARCHAR FROM {name} AS row ORDER BY 1").fetchall()
            for name in names
        }


def fill_registry(folder, db):
    _add_awkward_benchmark(folder, db)
    _add_split_benchmark(folder, db)
    return db


def _add_awkward_benchmark(folder, db):
    ranks = ["family", "tribe", "genus", "species"]
    known = ["F1;;Morus;Morus alba", "F2;T;Morus;Morus bassanus", "F1;;Ficus", "F2;T;;Sula x", ""]
    known += [f"F3;T3;{name};{name} one" for name in AWKWARD]
    asked = {
        "007": known[0],
        "NA": known[1],
        "1e5": "F1;;Ficus;Ficus carica",
        "a b": "F9;;;Nova nova",
        "none": "",
    }
    asked |= {f"q{i}": each for i, each in enumerate(known[5:])} | {"twin": "F3;T3;Ficus;Ficus alia"}
    name = AWKWARD[0]
    taxbench.add_benchmark(
        name,
        marker="a|b",
        reference=write_lineages(folder / "reference.tsv", dict(enumerate(known)), ranks),
        queries=write_lineages(folder / "queries.tsv", asked, ranks),
        ambiguous="homonym",
        description='Two\nlines, "quoted" \\ and simulated.',
        simulated=True,
        db=db,
    )
    synonyms = write_table(folder / "synonyms.tsv", ["synonym", "accepted"], [["Sycomorus", "Ficus"]])
    guesses = {"007": ";;Morus", "NA": ";;Morus;Morus bassanus", "1e5": "F1;;Sycomorus", "a b": ";;Unheard"}
    for classifier, calls, options in [
        ("../x", guesses, {"synonyms": synonyms, "version": "1.10", "can_say_novel": False}),
        ("../X", guesses | {"q0": ""}, {"outside_taxonomy": True, "parameters": "-k 8"}),
        ("CON", asked, {"cut": True}),
        ("CON", {"007": ""}, {"replace": True}),
        ("'; --", asked, {"url": "https://example.org/?a=1&b=2"}),
    ]:
        file = write_lineages(folder / "calls.tsv", calls, ranks)
        taxbench.submit(file, benchmark=name, classifier=classifier, db=db, **options)


def _add_split_benchmark(folder, db):
    library = write_library(folder / "library.fasta", 48, 1)
    taxbench.split_benchmark("folds", marker="ITS", library=library, folds=3, simulated=True, db=db)
    taxbench.add_reads("folds", reads="short", length=50, db=db)
    taxbench.add_reads("folds", reads="full", translate=1, db=db)
    (folder / "off.fasta").write_text(">off\n" + "ACGT" * 20 + "\n")
    extra = write_library(folder / "extra.fasta", 8, 2, "x")
    taxbench.add_queries("folds", reads="extra", queries=extra, off_target=folder / "off.fasta", db=db)
    checklist = write_table(folder / "checklist.tsv", ["species"], [["G0x0 s0"], ["Absent species"]])
    taxbench.audit(benchmark="folds", checklist=checklist, db=db)
    truth = lineages(48, 1, prefix="r")

    def run(classifier, seed, **keys):
        file = write_calls(folder / "study" / f"{seed}.tsv", keys.pop("truth", truth), seed)
        return {"benchmark": "folds", "classifier": classifier, "file": file.name, "threshold": 0.5} | keys

    train = {"stage": "train", "command": "fit", "wall_seconds": 2.5, "cores": 1, "model_bytes": 1 << 33}
    classify = [
        {"stage": "classify", "wall_seconds": 8 / n, "cpu_percent": 99.5 * n, "cores": n} for n in (1, 4)
    ]
    failed = {"benchmark": "folds", "classifier": "broken", "status": "failed", "log": "Killed\n\x1b[31m"}
    runs = [
        run("first", 1, trace=[train, *classify], details={"k": 8}),
        failed,
        run("second", 2, trace=[train, *classify]),
        run("second", 3, reads="extra", truth=lineages(8, 2, prefix="x")),
        run("gone", 4, reads="short", trace=[train, *classify]),
    ]
    alone = train | {"benchmark": "folds", "classifier": "only traced", "gpu": True, "hardware": "2 × Xeon"}
    taxbench.import_study(write_manifest(folder / "study" / "s.toml", run=runs, trace=[alone]), db=db)
    with transaction(db) as tx:
        store_notes(
            tx, 2, [Note(note="It is simulated."), Note(note="Too slow.", classifier="x", reads="full")]
        )
    taxbench.withdraw(benchmark="folds", classifier="gone", reason="A bug.", db=db)
    taxbench.two_step("first", "second", benchmark="folds", db=db)
