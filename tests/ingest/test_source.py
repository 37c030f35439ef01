"""Tables that are not text files: DataFrames, open files and Parquet."""

import gzip
import io

import pandas as pd
import pyarrow as pa
import pytest

import taxbench
from taxbench.common.errors import TaxbenchError

TEXT = "id\tfamily\tgenus\tgenus_confidence\n007\tApidae\tApis\t0.9\nq2\tApidae\t\t\n"
CALLS = [["007", "family", "Apidae"], ["007", "genus", "Apis"], ["q2", "family", "Apidae"]]


def frame():
    return pd.read_csv(io.StringIO(TEXT), sep="\t", dtype={"id": str})


def calls(table):
    return taxbench.convert(table)[["query_id", "rank", "taxon"]].to_numpy().tolist()


FORMS = {
    "column": frame,
    "index": lambda: frame().set_index("id"),
    "both": lambda: frame().set_index("id", drop=False),
    "unnamed index": lambda: frame().set_index("id").rename_axis(None),
    "filtered": lambda: frame().set_axis([5, 3]),
    "filtered, with the user's heading": lambda: frame().rename(columns={"id": "read"}).set_axis([5, 3]),
    "categories": lambda: frame().astype("category"),
    "objects": lambda: frame().astype(object),
    "arrow": lambda: pa.table(frame()),
    "text": lambda: io.StringIO(TEXT),
    "bytes": lambda: io.BytesIO(TEXT.encode("utf-16")),
    "gzip": lambda: io.BytesIO(gzip.compress(TEXT.encode())),
    "parquet": lambda: io.BytesIO(frame().set_index("id").to_parquet()),
    "long": lambda: taxbench.convert(frame()),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_calls(form):
    assert calls(FORMS[form]()) == CALLS


def test_parquet_and_an_open_spreadsheet(tmp_path):
    frame().to_parquet(tmp_path / "calls.parquet")
    frame().to_excel(tmp_path / "calls.xlsx", index=False)
    assert calls(tmp_path / "calls.parquet") == CALLS
    with (tmp_path / "calls.xlsx").open("rb") as stream:
        assert calls(stream) == CALLS


def test_numbers_as_ids_and_a_series_of_lineages():
    assert calls(pd.DataFrame({"genus": ["Apis"]}, index=[12])) == [["12", "genus", "Apis"]]
    assert calls(pd.Series({"q1": "f__Apidae;g__Apis"})) == [
        ["q1", "family", "Apidae"],
        ["q1", "genus", "Apis"],
    ]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (3, "not int"),
        (pd.DataFrame(), "the DataFrame"),
        (io.BytesIO(b"PAR1\x15 cut"), "the open file: .*damaged"),
    ],
)
def test_what_is_no_table_is_refused(given, message):
    with pytest.raises(TaxbenchError, match=message):
        taxbench.convert(given)
