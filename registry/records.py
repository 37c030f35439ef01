"""The small tables of schema.sql as SQLModel records. The large ones are written in bulk."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import BigInteger, DateTime, Double
from sqlmodel import Field, SQLModel

GIVEN_ID = {"autoincrement": False}


class Stored(SQLModel):
    __table_args__ = {"schema": "store"}


class Marker(Stored, table=True):
    __tablename__ = "markers"

    name: str = Field(primary_key=True)


class Benchmark(Stored, table=True):
    __tablename__ = "benchmarks"

    benchmark_id: int = Field(default=0, primary_key=True, sa_column_kwargs=GIVEN_ID)
    name: str
    marker: str
    description: str | None = None
    citation: str | None = None
    simulated: bool = False
    private_truth: bool = False
    design: str = "given"
    parameters: str | None = None
    series: str | None = None
    checksum: str = ""


class Rank(Stored, table=True):
    __tablename__ = "ranks"

    benchmark_id: int = Field(primary_key=True)
    depth: int = Field(primary_key=True)
    name: str


class QuerySet(Stored, table=True):
    __tablename__ = "query_sets"

    benchmark_id: int = Field(primary_key=True)
    name: str = Field(primary_key=True)
    checksum: str


class ReadSet(Stored, table=True):
    __tablename__ = "read_sets"

    read_set_id: int = Field(default=0, primary_key=True, sa_column_kwargs=GIVEN_ID)
    benchmark_id: int
    query_set: str = "main"
    reads: str
    alphabet: str = "nt"
    parameters: str | None = None
    checksum: str = ""


class ToolFacts(SQLModel):
    """What can be said of a classifier before it is run."""

    tool: str | None = None
    category: str | None = None
    description: str | None = None
    citation: str | None = None
    url: str | None = None
    language: str | None = None
    can_say_novel: bool | None = None
    outside_information: str | None = None
    """What it was given beside the reference."""


class ClassifierFacts(ToolFacts):
    """What is declared of a classifier, whether by a submitter, a manifest or a recipe."""

    version: str | None = None

    def declared(self) -> dict[str, Any]:
        """The facts that were given."""
        return self.model_dump(include=set(ClassifierFacts.model_fields), exclude_none=True)


class Classifier(Stored, ClassifierFacts, table=True):
    __tablename__ = "classifiers"

    name: str = Field(primary_key=True)
    arrival: int


class Run(Stored, ClassifierFacts, table=True):
    __tablename__ = "runs"

    run_id: int = Field(default=0, primary_key=True, sa_column_kwargs=GIVEN_ID)
    read_set_id: int = 0
    classifier: str
    status: str = "active"
    cleared: bool = False
    threshold: float | None = Field(default=None, sa_type=Double)
    parameters: str | None = None
    outside_taxonomy: bool = False
    arrived_cut: bool = False
    derived_from: str | None = None
    score: str | None = None
    file: str | None = None
    format: str | None = None
    file_checksum: str | None = None
    calls_checksum: str | None = None
    benchmark_checksum: str | None = None
    queries_matched: int = 0
    queries_left_out: int = 0
    names_not_in_reference: int = 0
    calls_not_in_reference: int = 0
    calls_renamed: int = 0
    details: str | None = None
    log: str | None = None
    submitted_at: datetime = Field(
        default_factory=lambda: datetime.now(UTC).replace(tzinfo=None, microsecond=0), sa_type=DateTime
    )


class RunParent(Stored, table=True):
    __tablename__ = "run_parents"

    run_id: int = Field(primary_key=True)
    step: int = Field(primary_key=True)
    parent_id: int


class Allocation(Stored):
    """A classifier trained for one benchmark and alphabet, on some hardware."""

    benchmark_id: int
    classifier: str
    alphabet: str
    cores: int | None = None
    gpu: bool = False
    hardware: str | None = None


class Trace(Allocation, table=True):
    __tablename__ = "traces"

    trace_id: int = Field(primary_key=True, sa_column_kwargs=GIVEN_ID)
    reads: str | None = None
    stage: str
    command: str
    wall_seconds: float = Field(sa_type=Double)
    cpu_percent: float | None = Field(default=None, sa_type=Double)
    peak_rss_bytes: int | None = Field(default=None, sa_type=BigInteger)
    estimated: bool = False
    withdrawn: bool = False


class ModelSize(Allocation, table=True):
    __tablename__ = "models"

    model_id: int = Field(primary_key=True, sa_column_kwargs=GIVEN_ID)
    bytes: int = Field(sa_type=BigInteger)
    withdrawn: bool = False
