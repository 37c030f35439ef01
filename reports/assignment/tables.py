"""Every table of an assignment, worked out once for the files and the report."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from taxbench.analysis import samples
from taxbench.analysis.assignment.result import Assignment
from taxbench.analysis.layouts import phyloseq_table, qiime2_table
from taxbench.ingest.counts import SampleCounts
from taxbench.ingest.references.checklist import Checklist
from taxbench.reports.assignment import lists
from taxbench.reports.assignment.reads import disagreements, read_table


@dataclass
class AssignmentTables:
    assignment: Assignment
    counts: SampleCounts | None
    checklist: Checklist | None

    @cached_property
    def reads(self) -> pd.DataFrame:
        return read_table(self.assignment, self.counts, self.checklist)

    @cached_property
    def files(self) -> dict[str, pd.DataFrame]:
        """By the name of their file. The two with a column per sample are left to `write_outputs`."""
        assignment, reads = self.assignment, self.reads
        names = assignment.names.reset_index(drop=True)
        to_add = lists.references_to_add(reads, assignment.prepared, self.checklist)
        files = {
            "taxonomy.tsv": self._with_ids(qiime2_table(names, reads["probability"].to_numpy())),
            "phyloseq.tsv": self._with_ids(phyloseq_table(names)),
            "calls.tsv": self._calls(),
            "sequences.tsv": reads.rename_axis("query_id").reset_index(),
            "summary.tsv": assignment.summary,
            "inseparable.tsv": lists.inseparable(reads),
            "references_to_add.tsv": to_add.join(assignment.reads["sequence"], on="example"),
            "references_to_check.tsv": lists.references_to_check(reads, assignment.prepared),
            "references_left_out.tsv": assignment.prepared.left_out,
        }
        if assignment.by_classifier:
            files["disagreements.tsv"] = disagreements(assignment)
        if self.counts:
            files["summary_by_reads.tsv"] = samples.summary_by_reads(assignment, self.counts)
            files["summary_by_sample.tsv"] = samples.summary_by_sample(assignment, self.counts)
        return files

    @cached_property
    def weights(self) -> dict[str, np.ndarray]:
        """What each sequence counts for, by unit."""
        once = {"sequences": np.ones(len(self.reads), int)}
        return once | {"reads": self.counts.totals} if self.counts else once

    def _with_ids(self, table: pd.DataFrame) -> pd.DataFrame:
        table.insert(0, "Feature ID", self.assignment.ids)
        return table

    def _calls(self) -> pd.DataFrame:
        assignment = self.assignment
        read, rank = kept = np.nonzero(assignment.kept.to_numpy())
        return pd.DataFrame(
            {
                "query_id": assignment.ids[read],
                "rank": pd.Index(assignment.ranks)[rank],
                "call": "named",
                "taxon": assignment.candidates.to_numpy(object)[kept],
                "confidence": assignment.probability.to_numpy()[kept],
            }
        )
