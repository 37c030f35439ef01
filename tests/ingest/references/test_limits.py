"""Input past a limit is refused in a process that has little memory and little time."""

import gzip
import io
import subprocess
import sys
import tarfile
import zipfile

import openpyxl
import pytest

from taxbench import InputError, TaxbenchError
from taxbench.ingest.text.limits import MAX_COLUMNS, MAX_LINE_BYTES, MIB

resource = pytest.importorskip("resource")

CAPPED = """
import resource, sys
import psutil
from taxbench import TaxbenchError
from taxbench.ingest.references import read_library

read_library(sys.argv[1])  # Libraries and their threads take their memory before the cap is set.
resource.setrlimit(resource.RLIMIT_DATA, (psutil.Process().memory_info().data + (400 << 20),) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
for file in sys.argv[2:]:
    try:
        read_library(file)
    except TaxbenchError as error:
        print(error.cause)
"""


def workbook(path, change):
    """A small spreadsheet, with its parts changed."""
    book, packed = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["id", "genus"])
    book.active.append(["a", "Aus"])
    book.save(packed)
    with zipfile.ZipFile(packed) as old, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as new:
        parts = {name: old.read(name) for name in old.namelist()}
        for name, content in (parts | change(parts)).items():
            new.writestr(name, content)
    return path


def with_rows(rows):
    sheet = "xl/worksheets/sheet1.xml"
    return lambda parts: {sheet: parts[sheet].replace(b"</sheetData>", rows + b"</sheetData>")}


@pytest.mark.long
@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory is Linux's")
def test_files_past_the_limits_are_refused_under_a_memory_cap(write, tmp_path):
    lines = b"a,b\n" * (MIB // 4)
    with zipfile.ZipFile(tmp_path / "x.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("x.csv", lines * 100)
    member = tarfile.TarInfo("x.csv")
    member.size = 4096 * MIB
    unplaced = b"<row>" + b"<c><v>1</v></c>" * 16_000 + b"</row>" + b"<row><c><v>1</v></c></row>" * 50_000
    cases = [
        (write(gzip.compress(b"A" * MIB) * 4096, "line.gz"), "line is longer than 16 MiB"),
        (write(gzip.compress(lines) * 4096, "lines.gz"), "500 times its size"),
        (write(gzip.compress(b"\n" * MIB) * 4096, "blank.gz"), "500 times its size"),
        (tmp_path / "x.zip", "500 times its size"),
        (write(gzip.compress(member.tobuf() + lines), "x.tar.gz"), "500 times its size"),
        (workbook(tmp_path / "big.xlsx", with_rows(b" " * 100 * MIB)), "500 times its size"),
        (
            workbook(
                tmp_path / "far.xlsx", with_rows(b'<row r="999999"><c r="XFD999999"><v>1</v></c></row>')
            ),
            "cells",
        ),
        (workbook(tmp_path / "unplaced.xlsx", with_rows(unplaced)), "cells"),
        (write("id,genus\na,Aus" + "," * 4 * MIB + "\n", "wide.csv"), "20,000 cells"),
        (write(">a k__A" + ";p__B" * MIB + "\nAC\n", "deep.fa"), "more than 100 names"),
    ]
    command = [sys.executable, "-c", CAPPED, write("id,genus\na,Aus\n"), *(file for file, _ in cases)]
    result = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    for cause, (_, expected) in zip(result.stdout.splitlines(), cases, strict=True):
        assert expected in cause


def test_a_line_at_the_limit_is_read_and_a_longer_one_is_named(read):
    assert read(f">a;tax=g:A\nAC{'-' * (MAX_LINE_BYTES - 2)}\n").records["sequence"][0] == "AC"
    with pytest.raises(InputError, match="line 2: the line is longer"):
        read(f">a;tax=g:A\n{'A' * MAX_LINE_BYTES}A\n")


def test_a_row_at_the_limit_is_read(read):
    assert len(read("id,genus\na,Aus" + "," * (MAX_COLUMNS - 2) + "\n")) == 1


def test_too_many_ranks(read):
    ranks = [f"level{number}" for number in range(31)]
    table = f"id,{','.join(ranks)}\na{',X' * 31}\n"
    assert len(read(table, ranks=ranks[:30]).ranks) == 30
    with pytest.raises(TaxbenchError, match="at most 30"):
        read(table, ranks=ranks)
    with pytest.raises(InputError, match="more than 30 ranks"):
        read(table)
