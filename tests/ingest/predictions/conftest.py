import pandas as pd
import pytest

from taxbench import InputError
from taxbench.common.validation import from_keywords
from taxbench.ingest.predictions import read_predictions
from taxbench.ingest.predictions.common import taxonomy_of
from taxbench.ingest.predictions.convert import long_table
from taxbench.ingest.predictions.options import ReadOptions
from taxbench.taxonomy.names import tidy_names


@pytest.fixture
def write(tmp_path):
    """Write text or bytes to a file. In text, ` | ` stands for a tab."""

    def write(content, name="calls.txt"):
        data = content if isinstance(content, bytes) else content.replace(" | ", "\t").encode()
        (tmp_path / name).write_bytes(data)
        return tmp_path / name

    return write


@pytest.fixture
def calls(write):
    """For each query with a call, `rank name score ...` for each rank. Takes a path or a file's content."""

    def calls(content, taxonomy=None, **options):
        file = write(content) if isinstance(content, str | bytes) else content
        found = {}
        for query, rank, call, taxon, *scores in long_table(
            read_predictions(file, taxonomy, from_keywords(ReadOptions, options))
        ).values:
            words = [rank, "*" if call == "novel" else taxon, *(f"{x:g}" for x in scores if x == x)]
            found.setdefault(query, []).append(" ".join(words))
        return found

    return calls


@pytest.fixture
def refusal(calls):
    """The message with which a file is refused."""

    def refusal(content, taxonomy=None, **options):
        with pytest.raises(InputError) as error:
            calls(content, taxonomy, **options)
        return str(error.value)

    return refusal


@pytest.fixture
def taxonomy():
    """A benchmark's taxonomy from its ranks and lineages. The references are r0, r1 and so on."""

    def taxonomy(ranks, *lineages):
        names = pd.DataFrame([each.split(";") for each in lineages], columns=ranks.split(","), dtype="str")
        return taxonomy_of(pd.Index([f"r{i}" for i in range(len(names))]), tidy_names(names))

    return taxonomy
