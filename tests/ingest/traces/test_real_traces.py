"""Traces that the tools wrote."""

import pytest

from taxbench import TaxbenchError
from taxbench.ingest.traces import read_traces


@pytest.mark.parametrize(
    ("file", "stages", "seconds", "peak"),
    [
        ("formats/traces/gnu-time/default.log", "c", 0.01, 5240 * 1024),
        ("formats/traces/gnu-time/verbose_long_runs.log", "tcctcc", 279.9, 1539720 * 1024),
        ("formats/traces/gnu-time/verbose_nonzero_exit.log", "tt", 13.58, 41860 * 1024),
        ("formats/traces/nextflow/trace.txt", "c" * 18, 0.337, 20.1 * 2**20),
        ("formats/traces/snakemake/repeat3.tsv", "c", (0.3904 + 0.3819 + 0.2976) / 3, 8.29 * 2**20),
        ("cases/specs/sacct_array.txt", "c", 3600, 2_000_000 * 1024),
    ],
)
def test_trace(shared, file, stages, seconds, peak):
    found = read_traces([shared / file])
    assert "".join(each.stage[0] for each in found) == stages
    assert (found[0].wall_seconds, found[0].peak_rss_bytes) == pytest.approx((seconds, peak))


def test_cancelled_jobs_are_refused(shared):
    with pytest.raises(TaxbenchError, match="CANCELLED"):
        read_traces(shared / "formats/traces/sacct/steps.psv")
