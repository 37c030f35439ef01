"""Files as people really save them, in every format."""

import bz2
import gzip
import lzma
import random

import openpyxl
import pytest
from support import simulated_predictions as simulated

import taxbench
from taxbench import InputError
from taxbench.ingest.predictions import FORMATS, read_predictions

SPECIES = 60
KNOWN = (",".join(simulated.RANKS), *(";".join(simulated.lineage(each)) for each in range(SPECIES)))
ROW_A_QUERY = sorted(set(simulated.FORMATS) - {"long", "gappa", "raxtax", "blast6", "blast7"})
SAVED = {
    "crlf": lambda data: data.replace(b"\n", b"\r\n"),
    "bom": lambda data: b"\xef\xbb\xbf" + data,
    "utf-16": lambda data: data.decode().encode("utf-16"),
    "gzip": gzip.compress,
    "bzip2": bz2.compress,
    "xz": lzma.compress,
    "no final newline": lambda data: data[:-1],
    "blank lines": lambda data: b"\n" + data.replace(b"\n", b"\n\n"),
}


@pytest.fixture
def known(taxonomy):
    found = taxonomy(*KNOWN)
    found.references.index = found.references.index.str.upper()
    return found


@pytest.fixture
def sample(tmp_path, format):
    """Simulated results, and a file of them."""
    simulated.write_reference(tmp_path, SPECIES)
    results = list(simulated.queries(6, seed=3, species=SPECIES))
    return results, simulated.write(format, tmp_path, results)[0]


def test_every_format_is_simulated():
    assert {each.name for each in FORMATS} == set(simulated.FORMATS)


@pytest.mark.parametrize("format", simulated.FORMATS)
def test_every_format_is_recognised_and_read_however_it_is_saved(calls, known, sample, format):
    results, file = sample
    found = read_predictions(file, known)
    assert found.format == format
    assert found.names.iloc[:, 1:].to_numpy().tolist() == [query.names[1:] for query in results]
    if "confidence" in found.scores and format != "gappa":
        assert found.scores["confidence"][:, -1].tolist() == [query.percents[-1] / 100 for query in results]
    clean, data = calls(file, known), file.read_bytes()
    # Every format goes through one decoder, so a few ways for each cover them all.
    for way, save in random.Random(format).sample(list(SAVED.items()), 2) + [
        ("unended", SAVED["no final newline"])
    ]:
        file.write_bytes(save(data))
        assert calls(file, known, format=format) == clean, way


@pytest.mark.parametrize("format", simulated.FORMATS)
def test_a_query_classified_twice_is_refused_with_both_lines(refusal, known, sample, format, tmp_path):
    results, _ = sample
    file, _ = simulated.write(format, tmp_path, [*results, results[1]])
    header, writer = simulated.WRITERS.get(format, ("", lambda query: "\n"))
    size, comments = writer(results[0]).count("\n"), writer(results[0]).count("# ")
    first, again = (header.count("\n") + size * place + comments + 1 for place in (1, 6))
    message = refusal(file, known)
    assert f"line {again}: query" in message
    assert f"also appears on line {first}." in message


@pytest.mark.parametrize(
    "text",
    [
        "a\t\t\nb | g:Aus(0.9) | +\na | g:Aus(0.9) | +\n",
        "a | f:F(0.9) | +\nb\t\t\na | g:Aus(0.9) | +\n",
        "a | No hits\nb | root; Aus\na | root; Aus\n",
        "a\nb F 1 F,Aus 1\na F 1\n",
        "a\t\nb | g__Aus\na | g__Aus\n",
    ],
)
def test_a_repeat_is_refused_even_if_one_row_is_empty(refusal, taxonomy, text):
    assert 'line 3: query "a" also appears on line 1' in refusal(text, taxonomy("family,genus", "F;Aus"))


@pytest.mark.long
@pytest.mark.parametrize("format", simulated.FORMATS)
def test_a_mangled_file_is_read_rightly_or_refused_cleanly(calls, known, sample, format):
    """Whatever is done to some lines, nothing crashes and the queries on the others keep their calls."""
    results, file = sample
    clean, lines, rng = calls(file, known), file.read_text().splitlines(), random.Random(format)
    for _ in range(25):
        at = rng.randrange(len(lines))
        line, cut = lines[at], rng.randrange(len(lines[at]))
        junk = rng.choice(["\t", ",", ";", '"', "(", ")", " ", "\n", "x", "-", "[", "{}", "\t\t\t"])
        new = rng.choice(
            [line[:cut], line[cut:], line[:cut] + junk + line[cut:], line + junk, junk, line * 2]
        )
        file.write_text("\n".join([*lines[:at], new, *lines[at + 1 :], ""]))
        try:
            found = calls(file, known)
        except InputError as error:
            assert error.advice
            continue
        # A changed heading can only lose its own column.
        if any(query.id in line or query.sequence in line for query in results):
            changed = [query for query in clean if found.get(query) != clean[query]]
            assert len(changed) <= 1, new


@pytest.mark.long
@pytest.mark.parametrize(
    "format", sorted(set(ROW_A_QUERY) - {"lineage", "amptk", "basta", "crest4", "protaxa", "protax"})
)
def test_a_cut_off_last_line_never_gives_a_wrong_name(known, sample, format):
    results, file = sample
    text = file.read_text()
    start = text.rindex("\n", 0, -1) + 1
    for end in random.Random(0).choices(range(start + 1, len(text)), k=20):
        file.write_text(text[:end])
        try:
            found = read_predictions(file, known)
        except InputError as error:
            assert error.line == text.count("\n")
        else:
            assert found.names.iloc[-1, 1:].tolist() == results[-1].names[1:], text[start:end]


@pytest.mark.parametrize(
    "text",
    [
        "My results\n\nGenus;ID;PROB_GENUS\nAus;a;0,5\n;;\n",
        'Prob_genus,genus,id\n"0,5",Aus,a\n',
        "query_id;rank;call;taxon;confidence\na;Genus;named;Aus;0,5\n",
    ],
)
def test_hand_made_tables(calls, text):
    assert calls(text) == {"a": ["genus Aus 0.5"]}


def test_a_spreadsheet(calls, tmp_path):
    book = openpyxl.Workbook()
    for row in [["Results"], ["ID", "Genus", "Prob_Genus"], [12, "Aus", 0.5]]:
        book.active.append(row)
    book.save(tmp_path / "calls.xlsx")
    assert calls(tmp_path / "calls.xlsx") == {"12": ["genus Aus 0.5"]}


def test_windows_bytes_are_the_same_letters(calls):
    text = "a\tg:Epichloë(1.00),s:Epichloë ×alba(0.50)\t+\n"
    assert (
        calls(text.encode("cp1252"))
        == calls(text)
        == {"a": ["genus Epichloë 1", "species Epichloë ×alba 0.5"]}
    )


def test_ways_to_write_no_name(calls):
    assert calls("id,family,genus\na,F,g__\nb,F,NA\nc,F,\n") == dict.fromkeys("abc", ["family F"])


def test_ids_are_text(calls):
    assert list(calls("id,genus\n1e5,Aus\n007,Aus\nNA,Aus\n")) == ["1e5", "007", "NA"]


def test_superkingdom_is_domain(calls, taxonomy):
    assert calls("id,superkingdom\na,Bacteria\n", taxonomy("domain", "Bacteria")) == {
        "a": ["domain Bacteria"]
    }


def test_a_scale_is_never_guessed(calls, refusal):
    text = "id,genus,Prob_genus\na,Aus,0.5\nb,Aus,80\n"
    assert "line 3: the confidence 80 is not from 0 to 1.\nIf the confidences are in percent" in refusal(text)
    assert calls(text, scale="percent") == {"a": ["genus Aus 0.005"], "b": ["genus Aus 0.8"]}


def test_a_header_that_contradicts_its_content(calls, refusal):
    text = "id,class,order\na,Culicidae,Aus\nb,Tipulidae,Bus\nc,Syrphidae,Cus\n"
    assert 'the rank "class" holds names of another rank' in refusal(text)
    assert calls(text, ranks="family,genus")["a"] == ["family Culicidae", "genus Aus"]


def test_files_that_are_not_what_they_should_be(refusal, tmp_path):
    text = "a\tg:Aus(0.9)\t+\n"
    assert "empty" in refusal("\n")
    assert "cut short" in refusal(gzip.compress(text.encode() * 99)[:-9])
    assert 'line 1: the file is not in the format "rdp".\nIt looks like sintax' in refusal(text, format="rdp")
    assert "not recognised" in refusal(">a\nACGT\n")
    assert "PROTAX" in refusal(tmp_path)
    assert "cut short" in refusal("id,genus,Prob_genus\na,Aus,0.5\nb,Aus,0.")


@pytest.mark.parametrize("output", ["tsv", "csv"])
def test_any_text_survives_convert(cli, calls, write, output):
    names = ["<script>", "a|b", "=1+1", "+x", "-x", "@x", "../x", "{{ x }}", "'; --", '"Quoted"', "a,b"]
    file = write(
        "".join(f"{name}\tg:{name}(0.50)\t+\n" for name in names[:-2]) + 'q\tf:"Q"(0.5),g:a,b(0.5)\t+\n'
    )
    printed = cli("convert", file, "--output", output).out
    assert calls(write(printed, "long.txt")) == calls(file)
    assert calls(file)["=1+1"] == ["genus =1+1 0.5"]
    assert ("\n'=1+1," if output == "csv" else "\n=1+1\t") in printed


def test_convert_prints_the_long_table(cli, write):
    file = write("id,family,genus,species,Prob_genus\na,F,unk,,0.25\nb,,,,\n")
    result = cli("convert", file)
    assert result.out.splitlines() == [
        "query_id\trank\tcall\ttaxon\tconfidence",
        "a\tfamily\tnamed\tF\t",
        "a\tgenus\tnovel\t\t0.25",
        "a\tspecies\tnovel\t\t0.25",
    ]
    assert "2 queries as wide; 1 have no call" in result.err
    assert taxbench.convert(file)["call"].tolist() == ["named", "novel", "novel"]


def test_convert_exits_with_1_for_bad_data_and_2_for_bad_usage(cli, write):
    bad = cli("convert", write("id,genus\na,Aus\na,Bus\n"))
    assert (bad.status, bad.out) == (1, "")
    assert cli("convert", write("x"), "--method", "best").status == 2


def test_a_file_that_stops_inside_a_name(refusal, calls, taxonomy):
    known = taxonomy("family,genus", "F;Bacillus")
    assert "line 2: the last row is cut short" in refusal("a | F;Bacillus\nb | F;Bacil", known)
    assert calls("a | F;Bacillus\nb | F;Bacil\n", known)["b"] == ["family F", "genus Bacil"]


def test_spellings_of_one_alternative_are_one_taxon(calls):
    assert calls("a F 0.9 f,Aus 0.5\n", ranks="family,genus") == {"a": ["family F 0.9", "genus Aus 0.5"]}
