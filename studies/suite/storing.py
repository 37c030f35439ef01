"""Making a manifest's benchmark in the registry."""

import json

import numpy as np

from taxbench.benchmarks.add import store_benchmark
from taxbench.benchmarks.mocks import read_counted_reads, store_mock
from taxbench.benchmarks.reads import add_reads
from taxbench.benchmarks.splits.novel_taxa import novel_taxa
from taxbench.benchmarks.splits.split import eligible_queries
from taxbench.common.errors import TaxbenchError
from taxbench.ingest.counts.expected import read_expected
from taxbench.ingest.references.library import Library
from taxbench.registry.records import Benchmark
from taxbench.registry.transaction import Transaction
from taxbench.studies.suite.libraries import Libraries
from taxbench.studies.suite.manifest import MockFiles, SeededSplit, SuiteManifest
from taxbench.studies.suite.stored import suite_checksum
from taxbench.taxonomy.taxa import build_taxonomy


def store_manifest(tx: Transaction, manifest: SuiteManifest, libraries: Libraries) -> None:
    """Store the benchmark, and refuse it unless it has the manifest's checksum."""
    # A namesake may be the very same benchmark, as those of `import taxclass` are.
    has_namesake = bool(tx.find(Benchmark, name=manifest.name))
    try:
        _store(tx, manifest, libraries)
    except TaxbenchError as error:
        if not has_namesake:
            raise
        raise TaxbenchError(
            f'The registry has another benchmark named "{manifest.name}".\n'
            "Nothing was stored. Add the suite to a new registry with --db."
        ) from error
    _mark(tx, manifest, _checked_checksum(tx, manifest))


def _store(tx: Transaction, manifest: SuiteManifest, libraries: Libraries) -> None:
    record = Benchmark(**manifest.model_dump(include={"name", "marker", "description", "citation"}))
    record.design = manifest.design
    library = libraries.chosen(manifest, manifest.library)
    if manifest.mock:
        _store_mock(tx, record, library, manifest, manifest.mock, libraries)
    elif manifest.split:
        # One library is one taxonomy, so a name under another parent is another taxon.
        store_benchmark(tx, record, *_split(library, manifest.split), ambiguous="homonym")
    elif manifest.queries:
        queries = libraries.chosen(manifest, manifest.queries)
        store_benchmark(tx, record, library, queries, ambiguous=manifest.ambiguous)
    if short := manifest.short:
        fasta = libraries.paths[short.fasta] if short.fasta else None
        add_reads(record.name, reads="short", fasta=fasta, **short.model_dump(exclude={"fasta"}), db=tx.path)


def _split(library: Library, settings: SeededSplit) -> tuple[Library, Library]:
    # NumPy promises that RandomState, unlike its newer generators, draws the same in every release.
    split = novel_taxa(
        eligible_queries(library, keep_imprecise=False),
        *build_taxonomy(library.names),
        folds=1,
        share=settings.share,
        rng=np.random.RandomState(settings.seed),
    )
    return library.take(~split.hidden[0]), library.take(split.fold > 0)


def _store_mock(
    tx: Transaction,
    record: Benchmark,
    library: Library,
    manifest: SuiteManifest,
    mock: MockFiles,
    libraries: Libraries,
) -> None:
    reads, counts = read_counted_reads(libraries.paths[mock.queries], libraries.paths[mock.counts])
    expected = read_expected(libraries.paths[mock.expected], library, share_column=mock.share_column)
    store_mock(
        tx, record, library, reads, counts, expected, replicates=mock.replicates, ambiguous=manifest.ambiguous
    )


def _checked_checksum(tx: Transaction, manifest: SuiteManifest) -> str:
    if manifest.checksum not in (None, found := suite_checksum(tx.sql, manifest.name)):
        raise TaxbenchError(
            f"{manifest.name} came out with the checksum {found}, where its manifest has "
            f"{manifest.checksum}, so its results would not be comparable.\nNothing was stored. If you "
            "have not edited the manifest, please report this, with the output of `pip freeze`."
        )
    return found


def _mark(tx: Transaction, manifest: SuiteManifest, checksum: str) -> None:
    [record] = tx.find(Benchmark, name=manifest.name)
    facts = manifest.model_dump(include={"version", "licence", "tuned"}) | {"checksum": checksum}
    split = manifest.split.model_dump() if manifest.split else {}
    record.parameters = json.dumps(json.loads(record.parameters or "{}") | split | {"suite": facts})
    tx.add(record)
