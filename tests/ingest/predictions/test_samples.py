"""The tools' real output. The expected values were read off the files."""

import pytest

from taxbench.ingest.predictions import read_predictions
from taxbench.ingest.predictions.options import ReadOptions

ITS = "kingdom,phylum,class,order,family,genus,species"
SARS = "species Severe acute respiratory syndrome-related coronavirus"
SYDOWIORUM = "species Wickerhamomyces_sydowiorum"

# The file, its format, its number of queries, a query (or how its ID starts) and that query's lowest call.
SAMPLES = [
    ("bayesant/write_table.txt", "bayesant", 19, "AMTPF1739-16", "species * 0.487973"),
    ("blast6/blastn.tsv", "blast6", 21, "KY105934", f"{SYDOWIORUM} 97.738 100"),
    ("blast6/blastn_semicolon_3col.txt", "blast6", 21, "KY101770", "species Dekkera_custersiana 100 100"),
    ("blast7/blastn.txt", "blast7", 21, "KY103083_revcomp", "species Cyberlindnera_rhodanensis 96.54 100"),
    ("crest4/assignments.txt", "crest4", 22, "KY103083_revcomp", "family Phaffomycetaceae"),
    ("dada2/no_bootstraps.csv", "dada2", 20, "AAGTCGTAACAAGG", "species Saitozyma podzolica"),
    ("dada2/with_bootstraps.csv", "dada2", 22, "CTTATCAGCAGGAA", "order Saccharomycetales 0.64"),
    ("dnabarcoder/its.classification", "dnabarcoder", 22, "KY105383", "genus Schwanniomyces 98.403"),
    ("dnabarcoder/its.classified", "dnabarcoder", 22, "KY105934", f"{SYDOWIORUM} 99.435"),
    ("gappa/best_hit_per_query.tsv", "gappa", 20, "TIBCH066-21", "species * 0.7244"),
    ("gappa/distant_label_per_query.tsv", "gappa", 20, "TIBCH066-21", "species * 0.5022"),
    ("gappa/distant_label_per_query.tsv", "gappa", 20, "PLFDT458-20", "species * 1"),
    ("gappa/per_query.tsv", "gappa", 20, "PLFDT458-20", "species Wyeomyia_pertinans 0.3992"),
    ("idtaxa/collapsed.tsv", "idtaxa", 19, "seq.2;size=2", "order Helotiales 0.938"),
    ("kraken2/paired_use_names.txt", "kraken2", 22, "COVID_19_4402", SARS),
    ("kraken2/single.txt", "kraken2", 22, "SARS_26288", SARS),
    ("mothur/its.wang.taxonomy", "mothur", 22, "KY103083_short", "species Apiotrichum_loubieri 1"),
    ("mycoai/confidence.csv", "mycoai", 22, "KY105383 ", "species Schwanniomyces_etchellsii 0.160871"),
    ("mycoai/no_confidence.csv", "mycoai", 22, "KY103083_revcomp", "species Cryptococcus_gattii"),
    ("protax", "protax", 22, "KY105934", f"{SYDOWIORUM} 0.767"),
    ("protax/query4.nameprob", "protax", 22, "BBDEE742-10_offtarget", "species * 0.887"),
    ("protaxa/classify_v2.txt", "protaxa", 19, "AMTPF1739-16", "species * 0.465743"),
    ("qiime2/taxonomy.qza", "qiime2", 22, "379ea1e32def", "species Cladosporium_sphaerospermum 0.724535"),
    ("qiime2/taxonomy.tsv", "qiime2", 19, "48a6cea7eaf2", "genus Coprococcus 0.908911"),
    ("rdp/allrank_16s.txt", "rdp", 19, "HC9DO0P01APXU0", "genus Gp5 0.38"),
    ("rdp/allrank_its.txt", "rdp", 21, "BBDEE742-10_offtarget", "species Scheffersomyces_ergatensis 0.2"),
    ("rdp/fixrank_its.txt", "rdp", 21, "BBDEE742-10_offtarget", "genus Scheffersomyces 0.21"),
    ("sintax/public_silva.sintax", "sintax", 16, "OTU_13", "species Pavlova lutheri 0.47"),
    ("sintax/vsearch_cutoff.tsv", "sintax", 22, "KY105383 isolate", "species Schwanniomyces_etchellsii 0.99"),
    ("vsearch-blast6out/usearch_global.tsv", "blast6", 22, "KY105934", f"{SYDOWIORUM} 98.7 100"),
]  # fmt: skip


@pytest.mark.parametrize(("file", "format", "queries", "query", "lowest"), SAMPLES)
def test_sample(calls, shared, file, format, queries, query, lowest):
    folder = shared / "formats" / "predictions"
    options = (
        {"reference_taxonomy": folder / "_inputs/its_reference_taxonomy.tsv"} if format == "blast7" else {}
    )
    found = read_predictions(folder / file, options=ReadOptions(**options))
    assert (found.format, len(found.ids)) == (format, queries)
    listed = calls(folder / file, **options)
    assert next(each for id, each in listed.items() if id.startswith(query))[-1] == lowest


@pytest.mark.parametrize("file", ["crest4/assignments.txt", "mothur/its.wang.taxonomy", "protax"])
def test_ranks_and_the_taxonomy_place_a_sample_alike(calls, shared, file):
    folder = shared / "formats" / "predictions"
    reference = folder / "_inputs/its_reference_taxonomy.tsv"
    assert calls(folder / file, ranks=ITS) == calls(folder / file, reference_taxonomy=reference)
