"""A large file is read in parts, and that changes nothing."""

import pytest
from support import simulated_predictions as simulated

from taxbench.ingest.predictions import convert, parts, read_predictions

SPECIES = 200


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    simulated.write_reference(folder := tmp_path_factory.mktemp("parts"), SPECIES)
    return folder


@pytest.fixture(scope="module")
def results():
    return list(simulated.queries(40, seed=1, species=SPECIES))


@pytest.mark.parametrize("format", simulated.FORMATS)
def test_parts_give_what_the_whole_file_gives(calls, folder, results, format, monkeypatch):
    file, options = simulated.write(format, folder, results)
    whole = calls(file, **options)
    monkeypatch.setattr(parts, "PART_BYTES", file.stat().st_size // 5)
    assert len(whole) == 40
    assert calls(file, **options) == whole


@pytest.mark.parametrize("format", ["sintax", "gappa", "long"])
def test_a_query_in_two_parts_is_refused(refusal, folder, results, format, monkeypatch):
    file, options = simulated.write(format, folder, [*results, results[0]])
    whole = refusal(file, **options).splitlines()[0]
    monkeypatch.setattr(parts, "PART_BYTES", 1000)
    assert refusal(file, **options).splitlines()[0] == whole


def test_ranks_are_placed_by_the_whole_file(calls, taxonomy, monkeypatch):
    monkeypatch.setattr(parts, "PART_BYTES", 100)
    text = "a | F;Aus\n" + "".join(f"q{n} | G;Bus\n" for n in range(50))
    assert calls(text, taxonomy("order,family,genus", "O;F;Aus"))["q49"] == ["family G", "genus Bus"]


def test_no_part_ends_inside_quotes(write, monkeypatch):
    monkeypatch.setattr(parts, "PART_BYTES", 50)
    found = read_predictions(write("id,genus,note\n" + "".join(f'q{n},Aus,"a\nb\nc"\n' for n in range(20))))
    assert found.lines.tolist() == list(range(2, 62, 3))


def test_row_names_hold_in_a_part_whose_last_column_is_empty(calls, monkeypatch):
    monkeypatch.setattr(parts, "PART_BYTES", 50)
    text = "family,genus\n" + "".join(f"q{n},F,\n" for n in range(30)) + "z,F,Aus\n"
    assert calls(text)["q0"] == ["family F"]


@pytest.mark.parametrize("output", ["tsv", "csv", "json"])
def test_batches_print_one_table(cli, folder, results, output, monkeypatch):
    file, _ = simulated.write("sintax", folder, results)
    whole = cli("convert", file, "--output", output).out
    monkeypatch.setattr(convert, "BATCH_QUERIES", 7)
    assert cli("convert", file, "--output", output).out == whole
