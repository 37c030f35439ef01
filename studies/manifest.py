"""What a manifest may say. The published JSON Schema is made from these models."""

import hashlib
import json
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    PlainSerializer,
    PlainValidator,
    WithJsonSchema,
    model_validator,
)

from taxbench.common.errors import InputError, TaxbenchError
from taxbench.common.labels import check_label
from taxbench.ingest.predictions.options import ReadOptions
from taxbench.registry.records import ClassifierFacts
from taxbench.studies.files import content_checksum, inside
from taxbench.studies.notes import Note


def _label(name: str) -> str:
    try:
        check_label(name, "benchmark, read set or classifier")
    except TaxbenchError as error:
        raise ValueError(str(error).replace("\n", " ")) from None
    return name


def _json_text(value: str | dict) -> str:
    if isinstance(value, dict):
        return json.dumps(value, default=str)
    if not isinstance(json.loads(value), dict):
        raise ValueError("expected a table, or a JSON object as text")
    return value


File = Annotated[
    Path,
    PlainValidator(lambda text, info: inside(info.context, text)),
    PlainSerializer(content_checksum, when_used="json"),
    WithJsonSchema({"type": "string", "description": "A path within the manifest's folder."}),
]
Label = Annotated[str, AfterValidator(_label)]
Json = Annotated[str | dict[str, Any], AfterValidator(_json_text)]
Count = Annotated[int, Field(ge=0, lt=2**31)]
Positive = Annotated[int, Field(ge=1, lt=2**31)]
Bytes = Annotated[int, Field(ge=0, lt=2**63)]
Figure = Annotated[float, Field(ge=0)]
Alphabet = Literal["nt", "aa"]
Texts = str | list[str]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False, use_attribute_docstrings=True)


class Entry(Strict):
    """A top-level table, which knows where it was written."""

    _manifest: Path
    _line: int | None

    @property
    def place(self) -> str:
        return f"{self._manifest}, line {self._line}" if self._line else str(self._manifest)

    def error(self, cause: str, advice: str = "") -> InputError:
        return InputError(self._manifest, self._line, cause, advice)

    def fingerprint(self, state: object, exclude: set[str] | None = None) -> str:
        """Changes with the entry, with the content of its files, and with the `state` that it builds on."""
        text = self.model_dump_json(exclude=exclude, exclude_defaults=True)
        return hashlib.sha256(f"{state}{text}".encode()).hexdigest()


class ClassifierEntry(Entry, ClassifierFacts):  # type: ignore[misc]
    """What a classifier is. Another version or setting of a tool has another name."""

    name: Label
    arrival: Positive | None = None
    """New classifiers are listed in this order, before those that give none."""


class Hardware(Strict):
    cores: Positive | None = None
    gpu: bool = False
    hardware: str | None = None
    """The machine, such as its processor."""


class RunTrace(Hardware):
    """What training or classifying cost: a trace `file`, or one command's `stage` and `wall_seconds`."""

    file: File | None = None
    format: str | None = None
    train_command: Texts | None = None
    classify_command: Texts | None = None
    stage: Literal["train", "classify"] | None = None
    """With a file, the stage of all its commands."""
    command: str = ""
    wall_seconds: Figure | None = None
    cpu_percent: Figure | None = None
    peak_rss_bytes: Bytes | None = None
    model_bytes: Bytes | None = None
    all_folds: bool = False
    """What was timed ran every fold."""

    @model_validator(mode="after")
    def _file_or_figures(self) -> Self:
        if self.file and self.model_fields_set & {"command", "wall_seconds", "cpu_percent", "peak_rss_bytes"}:
            raise ValueError("a trace has a file or figures, and not both")
        if not self.file and (self.stage is None or self.wall_seconds is None):
            raise ValueError("a trace needs a file, or else stage and wall_seconds")
        return self


class Owned(Entry):
    benchmark: str
    classifier: Label
    alphabet: Alphabet | None = None


class TraceEntry(RunTrace, Owned):
    """A trace that needs no run."""

    reads: str | None = None
    estimated: bool | None = None
    """Worked out from other traces. By default, those of a run that was made from others."""
    withdrawn: bool = False


class ModelEntry(Hardware, Owned):
    """The size of a trained model."""

    bytes: Bytes
    withdrawn: bool = False


class Parent(Strict, extra="ignore"):
    benchmark: str
    reads: str
    alphabet: str
    classifier: str


class Origin(Strict, extra="ignore"):
    parents: list[Parent] = []


def parents_of(derived_from: str | None) -> list[Parent]:
    return Origin.model_validate_json(derived_from or "{}").parents


def _with_parents(derived_from: str) -> str:
    if not parents_of(derived_from):
        raise ValueError("it names no parents")
    return derived_from


class RunRecord(Strict):
    """How a run first arrived, as `taxbench export` writes it. It holds no score."""

    number: Positive
    """Runs are imported in this order."""
    submitted_at: datetime
    declared: ClassifierFacts | None = None
    """All that was said of the classifier with this run. By default, what its [[classifier]] says."""
    cleared: bool = False
    file: str | None = None
    format: str | None = None
    file_checksum: str | None = None
    benchmark_checksum: str | None = None
    derived_from: Annotated[Json, AfterValidator(_with_parents)] | None = None
    score: Literal["confidence", "identity", "consensus"] | None = None
    """Used only for a run that has no calls."""
    queries_matched: Count
    queries_left_out: Count
    names_not_in_reference: Count
    calls_not_in_reference: Count
    calls_renamed: Count


class RunEntry(Owned, ReadOptions, ClassifierFacts):  # type: ignore[misc]
    """One classifier's calls on one read set. The keys are the options of `taxbench submit`."""

    reads: str | None = None
    benchmark_checksum: str | None = None
    """Of the benchmark and read set that the run was made for."""
    status: Literal["active", "withdrawn", "replaced", "failed"] = "active"
    log: str | None = None
    """Why it failed or was withdrawn."""
    file: File | None = None
    threshold: Annotated[float, Field(ge=0, le=1)] | None = None
    parameters: str | None = None
    cut: bool = False
    outside_taxonomy: bool = False
    synonyms: File | None = None
    details: Json | None = None
    """What the classifier said of its model."""
    ranks: Texts | None = None
    reference_taxonomy: File | None = None
    trace: list[RunTrace] = []
    record: RunRecord | None = None

    @model_validator(mode="after")
    def _file_fits_status(self) -> Self:
        if bool(self.file) != (self.status in ("active", "withdrawn")):
            raise ValueError(f"a run that is {self.status} {'has no' if self.file else 'needs a'} file")
        return self


class AboutBenchmark(Entry):
    name: Label
    marker: Label
    description: str | None = None
    citation: str | None = None
    simulated: bool = False
    private_truth: bool = False
    """The site must not show the queries' true lineages."""
    note: list[Note] = []


class MoreReads(Strict):
    """Another version of the queries."""

    reads: Label
    fasta: File
    source: str | None = None
    """A read set of the same queries, if they are not the benchmark's first."""


class MoreQueries(Strict):
    """Further labelled queries, scored apart as a read set of their own."""

    reads: Label
    queries: File | None = None
    query_taxonomy: File | None = None
    off_target: File | None = None
    ambiguous: Literal["homonym", "same"] | None = None


class BenchmarkFiles(AboutBenchmark):
    reference: File
    queries: File
    reference_taxonomy: File | None = None
    ranks: Texts | None = None
    reads: Label = "full"
    ambiguous: Literal["homonym", "same"] | None = None
    format: str | None = None
    taxdump: File | None = None
    bold_marker: str | None = None
    read_set: list[MoreReads] = []


class MockEntry(BenchmarkFiles):
    """A mock community. The keys are the options of `taxbench benchmark mock`."""

    counts: File
    expected: File
    share_column: str | None = None
    replicates: bool = False


class BenchmarkEntry(BenchmarkFiles):
    """A reference and labelled queries. The keys are the options of `taxbench benchmark add`."""

    query_taxonomy: File | None = None
    query_set: list[MoreQueries] = []


class ExportedQueries(Strict):
    name: Label
    file: File


class ExportedReads(Strict):
    reads: Label
    alphabet: Alphabet
    query_set: str
    parameters: Json | None = None
    file: File
    benchmark_checksum: str


class ExportedAudit(Strict):
    file: File
    checklist_species: Count | None = None
    checklist_covered: Count | None = None


class ExportedSamples(Strict):
    """A mock's samples, their counts and their expected taxa."""

    names: list[str]
    counts: File
    expected: File


class ExportedBenchmark(AboutBenchmark):
    """A benchmark exactly as it was stored, which `taxbench export` writes."""

    design: str
    parameters: Json | None = None
    series: str | None = None
    ranks: list[str]
    reference: File
    audit: ExportedAudit | None = None
    samples: ExportedSamples | None = None
    query_set: list[ExportedQueries]
    read_set: Annotated[list[ExportedReads], Field(min_length=1)]


class PublicReads(Strict, extra="ignore"):
    reads: Label
    alphabet: Alphabet
    checksum: str
    ids: str


class PublicBenchmark(Entry, extra="ignore"):
    """The benchmark.toml of `taxbench benchmark export`: a benchmark without its queries' truth."""

    benchmark: Label
    ranks: list[str]
    folders: Annotated[list[str], Field(min_length=1)]
    read_sets: list[PublicReads]


class Manifest(Strict):
    """A TOML file of a taxbench study."""

    benchmark: list[BenchmarkEntry] = []
    mock: list[MockEntry] = []
    exported_benchmark: list[ExportedBenchmark] = []
    classifier: list[ClassifierEntry] = []
    run: list[RunEntry] = []
    trace: list[TraceEntry] = []
    model: list[ModelEntry] = []


def json_schema() -> str:
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **Manifest.model_json_schema()}
    return json.dumps(schema, indent=2) + "\n"
