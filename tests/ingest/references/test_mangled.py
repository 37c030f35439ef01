"""Seeded property tests: a mangled file gives the right result or a clean error."""

import contextlib
import gzip
import io
import random

import openpyxl
import pytest

from taxbench import TaxbenchError
from taxbench.ingest.traces import read_traces
from taxbench.taxonomy.names import name_key

RANKS = ["domain", "phylum", "class", "order", "family", "genus", "species"]


def labelled(names, mark, separator):
    return separator.join(f"{rank[0]}{mark}{name}" for rank, name in zip(RANKS, names, strict=True))


LAYOUTS = {
    "sintax": ("", lambda id, names, seq: f">{id};tax={labelled(names, ':', ',')};\n{seq}"),
    "gtdb": ("", lambda id, names, seq: f">{id} {labelled(names, '__', ';')} [ssu_len=9]\n{seq}"),
    "unite": ("", lambda id, names, seq: f">x|{id}|SH1.10FU|reps|k{labelled(names, '__', ';')[1:]}\n{seq}"),
    "rdp": ("", lambda id, names, seq: f">{id}\tRoot;{';'.join(names)}\n{seq}"),
    "silva": ("", lambda id, names, seq: f">{id} {';'.join(names)}\n{seq}"),
    "midori2": ("", lambda id, names, seq: f">{id}###root_1;{'_1234;'.join(names)}_1234\n{seq}"),
    "qiime2": ("Feature ID\tTaxon\n", lambda id, names, seq: f"{id}\t{labelled(names, '__', '; ')}"),
    "mothur": ("", lambda id, names, seq: f"{id}\t{';'.join(names)};"),
    "table": (f"id,{','.join(RANKS)},sequence\n", lambda id, names, seq: ",".join([id, *names, seq])),
    "headerless": ("", lambda id, names, seq: '"' + '","'.join([id, *names]) + '"'),
    "bold": (
        "\t".join(["processid", "kingdom", *RANKS[1:], "marker_code", "nuc\n"]),
        lambda id, names, seq: "\t".join([id, *names, "16S", seq]),
    ),
}
TRACES = [
    '\tCommand being timed: "a"\n\tPercent of CPU this job got: 9%\n'
    "\tElapsed (wall clock) time (h:mm:ss or m:ss): 0:01.50\n\tMaximum resident set size (kbytes): 40\n",
    "0.06user 0.04system 0:00.13elapsed 81%CPU (0avgtext+0avgdata 100maxresident)k\n",
    "s\th:m:s\tmax_rss\tcpu_time\tthreads\n1.5\t0:00:01\t3.2\t1.0\t2\n",
    "name\tstatus\trealtime\t%cpu\tpeak_rss\nA\tCOMPLETED\t1m 2s\t9%\t2 GB\n",
    "JobID|State|Elapsed|TotalCPU|MaxRSS|NCPUS\n1|COMPLETED|1-00:00:01|00:01.5||2\n1.0|COMPLETED|00:00:01||4K|2\n",
    "JobID  Elapsed\n----- --------\n    1 00:00:01\n",
]
NOISE = [*(bytes([byte]) for byte in b'\t\n\r ,;:|">#=_-.*(0x\xff\0'), b"", b"", b"k__", b"NA", b"1e999"]


def simulate(rng, layout):
    """A file's header, its records' text, and their lineages by ID."""
    header, record = LAYOUTS[layout]
    texts, expected = [], {}
    for number in range(12):
        stem = rng.choice(["Bacill", "Vibri", "Nocard"])
        genus = stem + rng.choice(["us", "ella"])
        names = ["Bacteria", f"{stem}ota", f"{stem}ia", f"{stem}ales", f"{stem}aceae", genus, f"{genus} alba"]
        id = f"AB{number}.1.9"
        texts.append(record(id, names, "".join(rng.choices("ACGT", k=9))) + "\n")
        expected[id] = ";".join(names)
    return header, texts, expected


def mangle(rng, data):
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(data) + 1)
        data = data[:at] + rng.choice(NOISE) + data[at + rng.choice([0, 1, 1, 8]) :]
    return data


@pytest.mark.parametrize("layout", LAYOUTS)
def test_harmless_changes_change_nothing(read, lineages, layout):
    rng = random.Random(layout)
    for _ in range(8):
        header, texts, expected = simulate(rng, layout)
        texts += rng.sample(texts, 2)
        rng.shuffle(texts)
        text = header + "".join(each + rng.choice(["", "\n"]) for each in texts)
        text = text.replace("\n", rng.choice(["\n", "\r\n", "\r"]))
        data = rng.choice([text, text.rstrip()]).encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"]))
        assert lineages(read(rng.choice([data, gzip.compress(data)]))) == expected


def placed(library, without=None):
    """Each record's names at their ranks, whichever spelling of a name came first."""
    names = library.names.astype("str").set_axis(library.records["id"]).stack().dropna()
    return {(id, rank, name_key(name)) for (id, rank), name in names.items() if id != without}


@pytest.mark.long
@pytest.mark.parametrize("layout", LAYOUTS)
def test_damage_to_one_record_is_refused_or_stays_in_it(read, layout):
    rng = random.Random(layout)
    header, texts, _ = simulate(rng, layout)
    clean = read(header + "".join(texts))
    for _ in range(30):
        records = [text.encode() for text in texts]
        row = rng.randrange(len(records))
        records[row] = mangle(rng, records[row][:-1]) + b"\n"
        with contextlib.suppress(TaxbenchError):
            found = placed(read(header.encode() + b"".join(records)))
            assert placed(clean, without=f"AB{row}.1.9") <= found, records[row]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_cut_file_is_refused_or_keeps_its_whole_records(read, lineages, layout):
    rng = random.Random(layout)
    for _ in range(12):
        header, texts, expected = simulate(rng, layout)
        whole = rng.randrange(len(texts))
        text = header + "".join(texts[:whole]) + texts[whole][: rng.randrange(len(texts[whole]))]
        with contextlib.suppress(TaxbenchError):
            assert list(lineages(read(text)).items())[:whole] == list(expected.items())[:whole]


def test_a_damaged_container_is_refused_or_read_right(read, lineages):
    rng, book, sheet = random.Random(1), openpyxl.Workbook(), io.BytesIO()
    book.active.append(["id", "genus"])
    book.active.append(["a", "Aus"])
    book.save(sheet)
    for data in [sheet.getvalue(), gzip.compress(b"id,genus\na,Aus\n", mtime=0)] * 40:
        at = rng.randrange(4, len(data))
        with contextlib.suppress(TaxbenchError):
            assert lineages(read(data[:at] + rng.randbytes(1) + data[at + 1 :])) == {"a": "Aus"}


@pytest.mark.parametrize("text", TRACES, ids=range(len(TRACES)))
def test_a_mangled_trace_is_refused_or_gives_sound_numbers(write, text):
    rng = random.Random(text)
    assert read_traces([write(text)])
    for _ in range(80):
        with contextlib.suppress(TaxbenchError):
            for each in read_traces([write(mangle(rng, text.encode()))]):
                numbers = each.wall_seconds, each.cpu_percent, each.peak_rss_bytes, each.cores
                assert all(0 <= (number or 0) < 2**63 for number in numbers)
