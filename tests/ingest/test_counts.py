import gzip
import json
import zipfile
from io import StringIO

import h5py
import numpy as np
import pandas as pd
import pytest

from taxbench.common.errors import InputError
from taxbench.ingest.counts import read_counts

IDS = pd.Index(["a1", "a2", "a3"])
SEQUENCES = ["ACGT" * 400, "GGTTAA", "CCAATT"]
EXPECTED = [[5, 0, 1200], [7, 2, 0]]
JSON = {"rows": [{"id": each} for each in IDS], "columns": [{"id": "x"}, {"id": "y"}]}


def read(file):
    counts = read_counts(file, IDS, SEQUENCES)
    return counts.samples, counts.values.toarray().tolist()


@pytest.mark.parametrize(
    "text",
    [
        "id\tx\ty\na3\t1200\t0\na1\t5\t7\na2\t0\t2\n",
        "# Constructed from biom file\n#OTU ID\tx\ty\ttaxonomy\na1\t5.0\t7.0\tk; p; c; o\n"
        "a2\t0.0\t2.0\tk; p; c; o\na3\t1200.0\t0.0\tk; p; c; o\n",
        "x\ty\na1\t5\t7\na2\tNA\t2\na3\t1200\t\n",
        '"x" "y"\n"a1" 5 7\n"a2" 0 2\n"a3" 1200 0\n',
        '"","x","y","ASV"\n"1",5,7,"a1"\n"2",0,2,"a2"\n"3",1200,0,"a3"\n',
        'Counts,,,\nOTU,x,y,Total\na1,5,7,12\na2,0,2,2\na3,"1,200",0,"1,200"\nTotal,"1,205",9,"1,214"\n',
        "OTU;x;y\na1;5,0;7,0\na2;0,0;2,0\na3;1200,0;0,0\n",
        "OTU;x;y\na1;5;7\na2;0;2\na3;1.200;0\n",
        "OTU\tx\ty\na1;size=12\t5\t7\na2 a description\t0\t2\na3\t1200\t0\ngone\t0\t0\n",
        "sample,site,a1,a2,a3\nx,lake,5,0,1200\ny,lake,7,2,0\n",
        "label\tGroup\tnumOtus\ta1\ta2\ta3\n0.03\tx\t3\t5\t0\t1200\n0.03\ty\t3\t7\t2\t0\n",
        "\t" + "\t".join(SEQUENCES) + "\nx\t5\t0\t1200\ny\t7\t2\t0\n",
        "ASV,x,y\n{},5,7\n{},0,2\n{},1200,0\n".format(*map(str.lower, SEQUENCES)),
        json.dumps(JSON | {"matrix_type": "dense", "data": [[5, 7], [0, 2], [1200, 0]]}),
        json.dumps(JSON | {"matrix_type": "sparse", "data": [[0, 0, 5], [0, 1, 7], [1, 1, 2], [2, 0, 1200]]}),
    ],
    ids=range(15),
)
def test_forms_of_one_table(write, text):
    assert read(write(text)) == (["x", "y"], EXPECTED)


def test_hdf5_alone_and_in_an_artifact_either_way_round(tmp_path):
    with h5py.File(tmp_path / "t.biom", "w") as table:
        table["observation/ids"], table["sample/ids"] = ["x", "y"], list(IDS)
        for name, values in {"data": [5.0, 1200, 7, 2], "indices": [0, 2, 0, 1], "indptr": [0, 2, 4]}.items():
            table[f"observation/matrix/{name}"] = values
    with zipfile.ZipFile(tmp_path / "t.qza", "w") as artifact:
        artifact.write(tmp_path / "t.biom", "uuid/data/feature-table.biom")
        artifact.writestr("uuid/metadata.yaml", "type: FeatureTable[Frequency]")
    assert read(tmp_path / "t.biom") == read(tmp_path / "t.qza") == (["x", "y"], EXPECTED)
    (tmp_path / "cut.biom").write_bytes((tmp_path / "t.biom").read_bytes()[:900])
    with pytest.raises(InputError, match="not a whole BIOM table"):
        read(tmp_path / "cut.biom")


@pytest.mark.parametrize("seed", range(4))
def test_random_tables_come_back_either_way_round(seed):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.integers(0, 3000, (3, 4)), IDS, ["007", "genus", "=1+1", "é x"])
    shuffled = table.sample(frac=1, random_state=seed)
    for form in (shuffled, shuffled.T, StringIO(shuffled.T.to_csv())):
        assert read(form) == (list(table), table.T.to_numpy().tolist())


def test_numbered_reads_and_numbered_samples(write):
    counts = read_counts(write("id,1,2\n1,5,7\n2,0,2\n3,1200,0\n"), pd.Index(["1", "2", "3"]))
    assert counts.values.toarray().tolist() == EXPECTED


def test_shares_stay_and_a_read_without_a_row_counts_nothing(write):
    assert read(write("id,x\na1,0.125\na3,0.875\n")) == (["x"], [[0.125, 0, 0.875]])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,x\nb1,5\nb2,1\n", 'do not match the reads\'. It has "b1" down the side .* such as "a1"'),
        ("id,x\na1,5\nb2,1\n", 'lack 1 of its 2 IDs, such as "b2"'),
        ("id,x\na1,5\na1;size=2,1\n", '"a1;size=2" is counted twice'),
        ("id,x,x\na1,5,1\n", 'two samples are named "x"'),
        ("id,x\na1,5\na2,1O\na3,4\n", 'line 3: "1O" under "x" is not a count'),
        ("id,x\na1,-5\na2,-1\n", 'line 2: "-5" under "x" is not a count'),
        ("a1,5,7\na2,0,2\n", "Add a row that names the samples"),
        ("a1,a2\n5,0\n7,2\n", "Add a column that names the samples"),
        ("id,x\na1,5\n,5\n", "line 3: the row has counts but no name"),
        ("id,x\na1,0\n", "no counts above 0"),
        ("id,genus\na1,Perca\n", "no column has counts"),
        (">a1\nACGT\n", "not a table of counts"),
        ('{"rows": []}', "not a whole BIOM table"),
    ],
)
def test_refusals(write, text, message):
    with pytest.raises(InputError, match=message):
        read(write(text, "counts.csv"))


def test_real_tables_agree_with_pandas(shared):
    for name, separator, key in [
        ("asv-12s-oneida/ASV_count_by_sites.csv.gz", ",", "seqid"),
        ("mock-12s/counts.tsv.gz", "\t", "ASV"),
    ]:
        with gzip.open(shared / "data" / name) as stream:
            table = pd.read_csv(stream, sep=separator, index_col=key).select_dtypes("number")
        counts = read_counts(shared / "data" / name, table.index)
        assert counts.samples == list(table) and (counts.values.toarray() == table.T.to_numpy()).all()


def test_a_real_biom_file_agrees_with_its_artifact(shared):
    folder = shared / "data" / "mock-its" / "mock-9"
    ids = pd.Index([line[1:] for line in (folder / "rep_seqs.fna").read_text().split() if line[0] == ">"])
    biom, artifact = (read_counts(folder / f"feature_table.{end}", ids) for end in ("biom", "qza"))
    assert biom.totals.all() and (biom.totals == artifact.totals).all()
