"""The figures of docs/validation/novelty.md: `python perf/novelty_accuracy.py REGISTRY [SET ...]`.

It adds each set's benchmarks, runs `novelty` on them, and prints accuracy and calibration. With vsearch 2.28
or later first on the PATH, SINTAX gets `--sintax_random`. It needs the real data in ../shared.
"""

import sys
import tarfile
import tempfile
from pathlib import Path

import taxbench

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
SPLITS = {
    "finbol": ("coi-finbol/finbol.fasta.gz", {"share": 0.05}),
    "plants": ("plant-its2-bavaria/viridiplantae_bavaria_2015.fa.gz", {}),
    "yeasts": ("its-yeasts/yeasts.fasta.gz", {}),
}
FIGURES = """
SELECT benchmark, classifier, rank,
    100 * any_value(value) FILTER (metric = 'accuracy' AND setting = 'AR' AND partition = 'all') AS accuracy,
    100 * any_value(value)
        FILTER (metric = 'accuracy' AND setting = 'AR' AND partition = 'observed_everywhere') AS known,
    100 * any_value(value) FILTER (metric = 'taxxi_accuracy') AS taxxi
FROM metrics WHERE rank IN ('family', 'tribe', 'genus', 'species') GROUP BY ALL ORDER BY ALL
"""
CALIBRATION = (
    "SELECT * FROM calibration_error WHERE partition = 'all' AND rank IN ('family', 'genus', 'species')"
)


def add(name: str, db: str) -> list[str]:
    """Add a set's benchmarks, and give their names."""
    if name in SPLITS:
        library, options = SPLITS[name]
        taxbench.split_benchmark(
            name, marker=name, library=DATA / library, design="novel-taxa", db=db, **options
        )
    elif name == "taxxi":
        for identity in (identities := [100, 99, 97, 95, 90]):
            reference, queries = (
                DATA / f"taxxi-16s-v4/ten_16s_v4.{identity}_{part}.fasta.gz" for part in ("all", "test")
            )
            taxbench.add_benchmark(
                f"taxxi-{identity}",
                marker="16S",
                reference=reference,
                queries=queries,
                ambiguous="same",
                db=db,
            )
        return [f"taxxi-{identity}" for identity in identities]
    elif name == "coi":
        reference, queries = (DATA / f"coi-finbol-gbol/{part}.fasta.gz" for part in ("train", "test"))
        taxbench.add_benchmark(name, marker="COI", reference=reference, queries=queries, db=db)
    elif name == "fish":
        taxbench.add_benchmark(
            name,
            marker="12S",
            reference=DATA / "12s-mitohelper/12S-seqs-derep-uniq.qza",
            reference_taxonomy=DATA / "12s-mitohelper/12S-tax-derep-uniq.qza",
            queries=DATA / "12s-fishcard/fishcard_12S_new_.fasta.gz",
            query_taxonomy=DATA / "12s-fishcard/fishcard_12S_new_taxonomy.txt",
            ambiguous="same",
            db=db,
        )
    else:
        with tempfile.TemporaryDirectory() as folder, tarfile.open(DATA / "taxclass.tar.xz") as archive:
            archive.extractall(folder, [each for each in archive if "its/data/" in each.name], filter="data")
            data = next(Path(folder).rglob("its/data"))
            queries = {"queries": data / "testshort_nt.fasta", "query_taxonomy": data / "test_tax.tsv"}
            taxbench.add_benchmark(
                name, marker="ITS2", reference=DATA / "taxclass-its2-reference.fasta.gz", db=db, **queries
            )
    return [name]


def main(db: str, sets: list[str]) -> None:
    for name in sets:
        variants = {"novelty": {}}
        variants |= (
            {"novelty-worth-3": {"name_worth": 3}}
            if name == "taxxi"
            else {"novelty-auto": {"novel_share": "auto"}}
        )
        for benchmark in add(name, db):
            for label, options in variants.items():
                taxbench.run(["novelty"], benchmark=benchmark, name=label, options=options, threads=2, db=db)
            if name != "taxxi":
                taxbench.run(["kmer-top-hit", "sintax"], benchmark=benchmark, threads=2, db=db)
    for query in (FIGURES, CALIBRATION):
        print(taxbench.sql(query, db=db).round(3).to_string(index=False))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:] or ["its2", "fish", *SPLITS, "taxxi", "coi"])
