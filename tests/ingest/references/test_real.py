"""The public libraries and traces in `../shared`. The expected values were read off the files."""

import pytest

from taxbench.ingest.references import read_library

# The files, the number of records, the top rank, then one record's ID and how its lineage ends.
LIBRARIES = """
data/16s-rdp/trainset19.fasta.gz | 24642 | domain | EF599163 | Vibrionales;Vibrionaceae;Vibrio
data/coi-finbol/finbol.fasta.gz | 37422 | class | ref37420 | tribe_3411;genus_7229;species_17476
data/its-yeasts/yeasts.fasta.gz | 4439 | kingdom | KY106088 | Zygotorulaspora;Zygotorulaspora_mrakii
data/plant-its2-bavaria/viridiplantae_bavaria_2015.fa.gz | 9043 | kingdom | 577861197 | Vitis sp. MR-2013
data/plant-its2-rosales/*.fasta.gz taxonomy.tsv | 932 | family | KM037198.1 | Rosaceae;Rubus
data/plant-its2-rosales/*.fasta.gz ITS2*.tsv.gz | 932 | kingdom | KP858847.1 | Elatostema balansae
data/plant-ohio/ITS2_Testing.fasta.gz | 333 | kingdom | 1032445 | Asteraceae;Sonchus;Sonchus oleraceus
data/plant-ohio/ITS2_Training.fasta.gz | 2003 | kingdom | 298507602 | Muhlenbergia schreberi
data/plant-ohio/rbcL_Testing.fasta.gz | 391 | kingdom | 478430775 | Allium;Allium sativum
data/plant-ohio/rbcL_Training.fasta.gz | 1904 | kingdom | 46410738 | Orobanche uniflora
data/plant-rbcl/*.fa.gz *.tax.gz | 2500 | domain | L11684.1 | ;;Gentianales;Gentianaceae;Exacum;Exacum affine
data/taxclass-its2-reference.fasta.gz | 10659 | kingdom | MH860609 | Hypoxylon;Hypoxylon_fragiforme
data/taxxi-16s-v4/ten_16s_v4.90_all.fasta.gz | 2145 | domain | gi_961555154 | Parafilimonas
bold/bcdm.tsv | 10 | kingdom | ABGEN1023-20 | Animalia;Arthropoda;Insecta;Odonata
bold/v4_combined.tsv | 12 | phylum | ABEE127-17 | Megachilinae;Coelioxys;Coelioxys conoidea
dada2/species_assignment.fasta | 6 | genus | S000396365 | Virgibacillus;Virgibacillus kekensis
dada2/train_set.fasta | 11 | domain | seq2_ | Vibrionales;Vibrionaceae;Vibrio
gtdb/ssu.fasta taxonomy.tsv | 4 | domain | GB_GCA_000016605.1 | Metallosphaera sedula
midori2/qiime.fasta qiime_taxonomy.tsv | 3 | kingdom | MH910097.1.5937.6236 | Paravannella minima
mothur/ref.fasta ref.tax | 7 | domain | X73443 | Clostridiaceae;Clostridium
pr2/mothur.fasta mothur.tax | 3 | domain | EU163792.1.1363_U | Trichostomatia_X;Trichostomatia_XX
qiime2/sequences.fasta taxonomy.tsv | 19 | kingdom | 239330 | Geobacteraceae;Geobacter
rdp/lineage_headers.fasta | 6 | domain | S004098464 | Chytridiomycetes;Chytridiales
rdp/trainset.fasta | 12 | domain | AB010909 | Actinobacteria;Actinomycetales;Nocardiaceae;Williamsia
silva/lsu.fasta | 9 | domain | GCVF01000431.1.2369 | Alcanivoraceae;Alcanivorax
sintax/bold_coi.fasta | 15 | phylum | BOLD:AAA7067 | Culicidae;Aedes;Aedes_vexans
sintax/unite_v10.fasta | 14 | kingdom | Bacidina_varia | Ramalinaceae;Bacidina;Bacidina_varia
unite/general_v7.fasta | 17 | kingdom | DQ195780 | Dothideomycetes;;;Leptospora;Leptospora_rubella
unite/general_v9.fasta | 16 | kingdom | UDB05067070 | Chaetosphaeriales;;Dendrophoma
"""


@pytest.mark.parametrize("case", LIBRARIES.strip().splitlines(), ids=lambda case: case.split()[0])
def test_library(shared, lineages, case):
    files, size, top, id, ending = case.split(" | ")
    first, *others = files.split()
    [file] = (shared if first.startswith("data/") else shared / "formats/references").glob(first)
    library = read_library(file, *(next(file.parent.glob(other)) for other in others))
    assert (len(library), library.ranks[0]) == (int(size), top)
    assert next(names for each, names in lineages(library).items() if each.startswith(id)).endswith(ending)
    assert library.records["sequence"].str.fullmatch("[ACGTRYSWKMBDHVN]+").all()


def test_taxdump(shared, read, lineages):
    library = read("a\t325213\n", taxdump=shared / "formats/references/ncbi-taxdump")
    assert lineages(library)["a"].endswith(
        "Bacillales;Staphylococcaceae;Staphylococcus;Staphylococcus aureus"
    )
