"""Pairs of a library and labelled reads, from the real data in ../shared, for perf/assign.py."""

import tarfile
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from taxbench.ingest.references import read_library
from taxbench.ingest.references.fasta import stream_fasta
from taxbench.ingest.text.source import Source
from taxbench.sequences.primers import parse_primers

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
RANKS = ["domain", "kingdom", "phylum", "class", "order", "family", "genus", "species"]
UNITE = "its1-unite/sh_{}_qiime_ver7_99_20.11.2016_dev_clean{}.gz"
MITOFISH = "12s-mitohelper/12S-seqs-derep-uniq.qza", "12s-mitohelper/12S-tax-derep-uniq.qza"
FISHCARD = "12s-fishcard/fishcard_12S_all_.fasta.gz", "12s-fishcard/fishcard_12S_all_taxonomy.txt.gz"
MIFISH = "GTCGGTAAAACTCGTGCCAGC,CATAGTGGGGTATCTAATCCCAGTTTG"
ITS2 = "GTGARTCATCGARTCTTTG,TCCTCCGCTTATTGATATGC"
V4 = "GTGYCAGCMGCCGCGGTAA,GGACTACNVGGGTWTCTAAT"
Pair = tuple[pd.DataFrame, pd.DataFrame]


def load(file: str | Path, taxonomy: str | Path | None = None) -> pd.DataFrame:
    """A row per record, with its names and its sequence."""
    library = read_library(DATA / file, taxonomy and DATA / taxonomy)
    names = library.names[[rank for rank in RANKS if rank in library.ranks]].astype("str")
    return names.assign(sequence=library.records["sequence"]).set_axis(library.records["id"])


def sequences(file: Path) -> pd.Series:
    """By the part of the ID before any bar."""
    records = pd.concat(batch for batch, _ in stream_fasta(Source(file)))
    found = records["sequence"].set_axis(records["id"].str.split("|").str[0])
    return found[~found.index.duplicated()]


def held_out(records: pd.DataFrame) -> Pair:
    chosen = np.random.default_rng(0).random(len(records)) < 0.3
    return records[~chosen], records[chosen]


def study() -> Pair:
    with tempfile.TemporaryDirectory() as folder, tarfile.open(DATA / "taxclass.tar.xz") as archive:
        archive.extractall(folder, [each for each in archive if "its/data/" in each.name], filter="data")
        data = next(Path(folder).rglob("its/data"))
        reads = load(data / "testshort_nt.fasta", data / "test_tax.tsv")
    return load("taxclass-its2-reference.fasta.gz"), reads


def flanked() -> Pair:
    """Yeasts with the end of 5.8S, against bare ITS2. Some strains are on both sides."""
    return load("taxclass-its2-reference.fasta.gz"), amplified(yeasts(), ITS2, open_ends=True)


def mitofish() -> pd.DataFrame:
    return load(*MITOFISH)


def californian() -> pd.DataFrame:
    return load("12s-fishcard/fishcard_12S_new_.fasta.gz", "12s-fishcard/fishcard_12S_new_taxonomy.txt")


def bavaria() -> pd.DataFrame:
    return load("plant-its2-bavaria/viridiplantae_bavaria_2015.fa.gz")


def ohio(name: str) -> pd.DataFrame:
    return load(f"plant-ohio/{name}.fasta.gz")


def world_rbcl() -> pd.DataFrame:
    return load("plant-rbcl/rbcL_sample.fa.gz", "plant-rbcl/rbcL_sample.tax.gz")


def unite() -> pd.DataFrame:
    names = load(UNITE.format("taxonomy", ".tsv"))
    return names.assign(sequence=sequences(DATA / UNITE.format("refs", "_ITS1Ff-ITS2r.fasta"))).dropna(
        subset="sequence"
    )


def yeasts() -> pd.DataFrame:
    return load("its-yeasts/yeasts.fasta.gz")


def rosales() -> pd.DataFrame:
    return load("plant-its2-rosales/ITS2_Rosales_Restricted.fasta.gz", "plant-its2-rosales/taxonomy.tsv")


def coi(part: str) -> pd.DataFrame:
    return load(f"coi-finbol-gbol/{part}.fasta.gz")


def fishcard() -> pd.DataFrame:
    return load(*FISHCARD)


def of_its_orders(library: pd.DataFrame, reads: pd.DataFrame) -> Pair:
    return library, reads[reads["order"].isin(library["order"].dropna())]


def amplified(records: pd.DataFrame, primers: str, open_ends: bool = False) -> pd.DataFrame:
    records = records.reset_index(drop=True)
    return records.assign(
        sequence=parse_primers(primers, open_ends=open_ends).cut(records["sequence"], "nt")
    ).dropna(subset="sequence")


def taxxi(identity: int) -> Pair:
    library, reads = (load(f"taxxi-16s-v4/ten_16s_v4.{identity}_{part}.fasta.gz") for part in ("all", "test"))
    return library, reads


def protists() -> Pair:
    tables = sorted(DATA.glob("18s-pr2/*.txt.gz"))
    records = pd.concat(pd.read_csv(file, sep="\t").query("pr2_annotated == 1") for file in tables)
    found = pd.concat(map(sequences, DATA.glob("18s-pr2/*.fas.gz")))
    records["sequence"] = records["pr2_accession"].map(found)
    return held_out(records[[*RANKS[3:], "sequence"]].dropna())


DEVELOPMENT: dict[str, Callable[[], Pair]] = {
    "its2-study": study,
    "its2-flanked-yeasts": flanked,
    "fish": lambda: (mitofish(), californian()),
    "coi": lambda: (coi("train"), coi("test")),
    "its2-ohio-bavaria": lambda: (ohio("ITS2_Training"), bavaria()),
    "its2-bavaria-ohio": lambda: (bavaria(), ohio("ITS2_Training")),
    "rbcl-ohio-world": lambda: (ohio("rbcL_Training"), world_rbcl()),
    "its1-yeasts-unite": lambda: of_its_orders(yeasts(), unite()),
    "16s-90": lambda: taxxi(90),
    "16s-97": lambda: taxxi(97),
    "16s-99": lambda: taxxi(99),
    "diatoms": lambda: held_out(
        load("rbcl-diatoms/diat_barcode_v10_263bp-seq.qza", "rbcl-diatoms/diat_barcode_v10_263bp-tax.qza")
    ),
    "yeasts": lambda: held_out(yeasts()),
    "its2-bavaria-rosales": lambda: (bavaria(), rosales()),
    "rbcl-world-ohio": lambda: (world_rbcl(), ohio("rbcL_Testing")),
    "its2-ohio": lambda: (ohio("ITS2_Training"), ohio("ITS2_Testing")),
    "its1-unite-yeasts": lambda: (unite(), yeasts()),
    "16s-rdp-taxxi": lambda: (load("16s-rdp/trainset19.fasta.gz"), taxxi(99)[1]),
    "18s": protists,
}
SET_ASIDE: dict[str, Callable[[], Pair]] = {
    "fish-california-world": lambda: (fishcard(), amplified(mitofish(), MIFISH)),
    "coi-germany-finland": lambda: (coi("test"), coi("train")),
    "its2-yeasts-study": lambda: of_its_orders(yeasts(), study()[1]),
    "16s-95": lambda: taxxi(95),
    "16s-rdp": lambda: held_out(amplified(load("16s-rdp/trainset19.fasta.gz"), V4)),
    "rbcl-ohio": lambda: (ohio("rbcL_Training"), ohio("rbcL_Testing")),
    "rosales": lambda: held_out(rosales()),
    "finbol": lambda: held_out(load("coi-finbol/finbol.fasta.gz").sample(15_000, random_state=1)),
}


def write_pair(library: pd.DataFrame, reads: pd.DataFrame, folder: Path, most_reads: int) -> None:
    """Write library.fasta, reads.fasta and truth.tsv. Reads without a precise last name are left out."""
    last = reads[library.columns[-2]]
    reads = reads[last.notna() & ~last.str.contains(r"[ _](?:sp|cf|aff|x)(?:[ _.]|$)|unidentified")]
    reads = reads.sample(min(most_reads, len(reads)), random_state=0).reset_index(drop=True)
    folder.mkdir(parents=True)
    with (folder / "library.fasta").open("w") as file:
        for number, (*names, sequence) in enumerate(library.itertuples(index=False)):
            named = [(rank, name) for rank, name in zip(library, names, strict=False) if pd.notna(name)]
            lineage = ",".join(f"{rank[0]}:{name.replace(',', '').replace(' ', '_')}" for rank, name in named)
            file.write(f">r{number};tax={lineage};\n{sequence}\n" if named else "")
    reads.index = "q" + reads.index.astype("str")
    (folder / "reads.fasta").write_text("".join(">" + reads.index + "\n" + reads["sequence"] + "\n"))
    reads.drop(columns="sequence").to_csv(folder / "truth.tsv", sep="\t", index_label="id")
