import pytest

from taxbench.ingest.references import read_library


@pytest.fixture
def read(write):
    """Read a library from the content of its file, and of its taxonomy file if it has one."""

    def read(content, taxonomy=None, **options):
        return read_library(write(content), taxonomy and write(taxonomy, "taxonomy.txt"), **options)

    return read


@pytest.fixture(scope="session")
def lineages():
    """A library as {id: "name;name"}, with nothing between the semicolons for no name."""

    def lineages(library):
        rows = library.names.astype("str").fillna("").to_numpy().tolist()
        return dict(zip(library.records["id"], (";".join(row).rstrip(";") for row in rows), strict=True))

    return lineages
