"""Learning the odds of each step down the taxonomy, and following them for a read."""

import logging
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from taxbench.classifiers.builtin.model import AUTO, NO_CALL, Guess, Model, Ties
from taxbench.classifiers.builtin.novelty.arrange import arrange
from taxbench.classifiers.builtin.novelty.decision import (
    Descent,
    decide,
    estimate_mix,
    mix_with_share,
    reweigh,
)
from taxbench.classifiers.builtin.novelty.evidence import RIVALS, gather
from taxbench.classifiers.builtin.novelty.network import Network, fit_network
from taxbench.classifiers.builtin.novelty.practice import Practice, practise
from taxbench.classifiers.builtin.novelty.references import Matches, References
from taxbench.classifiers.builtin.novelty.ties import find_ties
from taxbench.common.errors import TaxbenchError
from taxbench.sequences.alphabets import LETTERS
from taxbench.sequences.batches import in_batches
from taxbench.sequences.index import KmerIndex, build_index
from taxbench.sequences.kmers import DEFAULT_K, Packed, count_kmers
from taxbench.sequences.strands import orient, pack_queries

# The outcomes of a step, after the rivals themselves.
ANOTHER_CHILD, NEW_CHILD = RIVALS, RIVALS + 1
FEWEST_PRACTICE, MOST_PRACTICE = 2_000, 20_000
LONGEST_READ = 20_000  # a longer one holds too many k-mers by chance to be searched, and gets no call
BATCH = 1024
SAMPLE = 5_000  # the most reads that the share of novel ones is estimated from
Finish = Callable[[Packed, Descent], Guess | Descent]
log = logging.getLogger("taxbench")


class Novelty(Model):
    """Names a query as far down as is worth while, and calls it novel from there."""

    mix: np.ndarray | None = None  # the share of reads with each number of known ranks, if it was given

    @cached_property
    def references(self) -> References:
        sequences = Packed(self.arrays["codes"], self.arrays["starts"])
        if "holders" not in self.arrays:
            k, base = DEFAULT_K[self.alphabet], len(LETTERS[self.alphabet])
            self.arrays |= build_index(sequences, k, base, self.threads)._asdict()
        index = KmerIndex(*(self.arrays[name] for name in KmerIndex._fields))
        return References(sequences, self.arrays["lineages"], self.alphabet, index, self.arrays.get("copies"))

    def fit(
        self,
        packed: Packed,
        lineages: np.ndarray,
        *,
        novel_share: float | str | None = None,
        read_length: int | None = None,
        name_worth: float = 1.0,
        seed: int = 0,
    ) -> None:
        self.arrays = self._arranged(packed, lineages)
        lineages = self.arrays["lineages"]
        count = min(max(20 * len(lineages), FEWEST_PRACTICE), MOST_PRACTICE)
        to_species = not self.ranks or "species" in self.ranks
        practice = practise(self.references, to_species, read_length, count, seed, self.threads)
        steps = in_batches(lambda rank: self._steps(practice, rank.start), lineages.shape[1], 1, self.threads)
        features, possible, outcomes = map(np.concatenate, zip(*steps, strict=True))
        del steps
        self.arrays |= fit_network(features, possible, outcomes, seed)._asdict()
        self.arrays["practised"] = practice.mix(self.references.clades)
        self.details = {
            "novel_share": novel_share,
            "read_length": read_length,
            "name_worth": name_worth,
            "seed": seed,
            "distinct_references": len(lineages),
            "practice_queries": count,
            "practised_novel_share": round(float(1 - self.arrays["practised"][-1]), 3),
        }

    def with_references(self, packed: Packed, lineages: np.ndarray) -> "Novelty":
        """A model that has learned the same, and searches these references, which must all have a name."""
        model = Novelty(self.alphabet, self.threads, self.ranks)
        learned = {name: self.arrays[name] for name in (*Network._fields, "practised")}
        model.arrays = self._arranged(packed, lineages) | learned
        model.details = self.details | {"distinct_references": len(model.arrays["lineages"])}
        return model

    def _arranged(self, packed: Packed, lineages: np.ndarray) -> dict[str, np.ndarray]:
        strand = orient(packed, self.alphabet)
        packed, lineages, copies = arrange(packed, lineages)
        return packed._asdict() | {"lineages": lineages, "copies": copies, "strand": strand}

    def _steps(self, practice: Practice, depth: int) -> tuple[np.ndarray, ...]:
        """The evidence and the right outcome, for the practice queries whose parent at `depth` is known."""
        clades = self.references.clades
        rows = np.flatnonzero((practice.known >= depth) & clades.named[practice.source, depth + 1])
        source = practice.source[rows]
        features, rivals = gather(clades, practice.matches.select(rows), source, depth)
        right = (rivals >= 0) & (clades.first[rivals, depth + 1] == clades.first[source, depth + 1][:, None])
        outcomes = np.where(right.any(axis=1), right.argmax(axis=1), ANOTHER_CHILD)
        return features, _possible(rivals), np.where(practice.known[rows] == depth, NEW_CHILD, outcomes)

    def expect(self, novel_share: float | str, sample: Sequence[str]) -> None:
        if "practised" not in self.arrays:
            raise TaxbenchError("This model is too old to take a share of novel reads. Train it again.")
        self.mix = self._mix(novel_share, sample)
        if novel_share == AUTO:
            log.info(
                f"About {1 - self.mix[-1]:.0%} of the reads seem new to the reference at its lowest rank."
            )

    def _mix(self, novel_share: float | str, reads: Sequence[str]) -> np.ndarray:
        if novel_share != AUTO:
            return mix_with_share(self.arrays["practised"], float(novel_share))
        sample = reads[:: max(len(reads) - 1, 0) // SAMPLE + 1]
        return estimate_mix(self.arrays["practised"], self.descend(sample)[0])

    def classify(self, sequences: Sequence[str]) -> Guess:
        return Guess(*self._each(sequences, self._caller(sequences), with_ties=False)[0])

    def classify_with_ties(self, sequences: Sequence[str]) -> tuple[Guess, Ties]:
        columns, ties = self._each(sequences, self._caller(sequences), with_ties=True)
        return Guess(*columns), ties

    def descend(self, sequences: Sequence[str], with_ties: bool = False) -> tuple[Descent, Ties]:
        """The odds along each read's likeliest lineage, under the practised mix, and its end's ties."""
        columns, ties = self._each(sequences, lambda _, descent: descent, with_ties)
        return Descent(*columns), ties

    def _each(
        self, sequences: Sequence[str], finish: Finish, with_ties: bool
    ) -> tuple[list[np.ndarray], Ties]:
        """Search each distinct sequence once, and give the columns that `finish` makes of its descent."""
        references = self.references  # built once, before the threads start
        numbers: dict[str, int] = {}
        same = [numbers.setdefault(sequence, len(numbers)) for sequence in sequences]
        distinct = [sequence if len(sequence) <= LONGEST_READ else "" for sequence in numbers]
        ties = Ties()

        def work(rows: slice) -> Guess | Descent:
            queries = pack_queries(distinct[rows], self.alphabet, self.arrays["strand"])
            matches = references.search(queries)
            result = finish(queries, self._descend(matches))
            if with_ties:
                found = find_ties(references, queries, matches, result.taxa)
                ties.update({rows.start + row: taxa for row, taxa in found.items()})
            return result

        parts = in_batches(work, len(distinct), BATCH, self.threads)
        columns = [np.concatenate(column)[same] for column in zip(*parts, strict=True)]
        return columns, {row: ties[number] for row, number in enumerate(same) if number in ties}

    def _caller(self, sequences: Sequence[str]) -> Finish:
        mix = self.mix
        if mix is None and (novel_share := self.details.get("novel_share")) is not None:
            mix = self._mix(novel_share, sequences)
        # A model of format 1 records only whether its ranks reach species.
        name_worth = self.details.get("name_worth") or (1 if self.details["to_species"] else 3)

        def call(queries: Packed, descent: Descent) -> Guess:
            if mix is not None:
                descent = reweigh(descent, mix / self.arrays["practised"])
            taxa, confidence = decide(descent, name_worth)
            unreadable = np.diff(count_kmers(queries, DEFAULT_K[self.alphabet], self.alphabet).starts) == 0
            taxa[unreadable], confidence[unreadable] = NO_CALL, np.nan
            return Guess(taxa, confidence)

        return call

    def _descend(self, matches: Matches) -> Descent:
        network = Network(*(self.arrays[name] for name in Network._fields))
        lineages, queries = self.references.lineages, np.arange(len(matches.span))
        parent, steps = np.zeros_like(queries), []
        for depth in range(lineages.shape[1]):
            features, rivals = gather(self.references.clades, matches, parent, depth)
            odds = network.predict(features, _possible(rivals))
            best = queries, odds[:, :RIVALS].argmax(axis=1)
            parent = rivals[best]
            steps.append((lineages[parent, depth], odds[best] * (parent >= 0), odds[:, NEW_CHILD]))
        taxa, child, new = map(np.column_stack, zip(*steps, strict=True))
        return Descent(taxa, child, new, matches.by_chance())


def _possible(rivals: np.ndarray) -> np.ndarray:
    return np.pad(rivals >= 0, ((0, 0), (0, 2)), constant_values=True)
