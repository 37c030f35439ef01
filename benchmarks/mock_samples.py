"""Pairing the samples of a count table with those whose composition is known."""

import logging
import re
from collections.abc import Sequence

from taxbench.common.errors import InputError
from taxbench.common.wording import counted
from taxbench.ingest.counts import SampleCounts
from taxbench.ingest.counts.compositions import EVERY_SAMPLE
from taxbench.ingest.counts.expected import Expected

log = logging.getLogger("taxbench")

LISTED = 10
# What follows a community's name in that of a replicate: -A, _2, .rep3.
REPLICATE = re.compile(r"(?:[\W_]+(?:[a-z]|(?:r|rep|replicate|pcr)?[\W_]*[0-9]+)|(?<=[0-9])[a-z])$", re.I)


def pair_samples(counts: SampleCounts, expected: Expected, replicates: bool) -> dict[str, str]:
    """For each sample of the counts that is a mock, the expected sample that it was made as."""
    wanted = expected.entries["sample"].unique().tolist()
    if wanted == [EVERY_SAMPLE]:
        log.info(f"{expected.file} names no sample, so it is taken for each of: {listed(counts.samples)}.")
        return dict.fromkeys(counts.samples, EVERY_SAMPLE)
    pairs = _pairs(counts.samples, wanted, replicates)
    others = [sample for sample in counts.samples if sample not in pairs]
    if missing := [sample for sample in wanted if sample not in pairs.values()]:
        cause = f"{counts.file} lacks {counted(len(missing), 'sample')} of it: {listed(missing)}."
        if others:
            cause += f"\nThese have counts, but nothing expected: {listed(others)}."
        advice = "Give each sample the same name in both files, or remove it."
        if found := _pairs(others, missing, replicates=True):
            sample, community = next(iter(found.items()))
            advice += f' If "{sample}" is a replicate of "{community}", add --replicates.'
        raise InputError(expected.file, None, cause, advice)
    if renamed := [f"{sample} as {community}" for sample, community in pairs.items() if sample != community]:
        log.info(f"Took {listed(renamed, quote='')}.")
    if others:
        log.warning(
            f"Left out {counted(len(others), 'sample')} of {counts.file}, in which {expected.file} "
            f"expects nothing: {listed(others)}."
        )
    return pairs


def listed(names: Sequence[str], quote: str = '"') -> str:
    more = f" and {len(names) - LISTED:,} more" if len(names) > LISTED else ""
    return ", ".join(f"{quote}{name}{quote}" for name in names[:LISTED]) + more


def _pairs(samples: list[str], wanted: list[str], replicates: bool) -> dict[str, str]:
    """By the name itself, or else by its words and numbers, since R and QIIME 2 rewrite punctuation."""
    pairs = {sample: sample for sample in samples if sample in wanted}
    keys = list(map(_words, wanted))
    by_key = {key: name for key, name in zip(keys, wanted, strict=True) if key and keys.count(key) == 1}
    for sample in samples:
        name = by_key.get(_words(sample))
        if name in pairs.values() and not replicates:
            continue
        if name := name or (by_key.get(_words(REPLICATE.sub("", sample))) if replicates else None):
            pairs.setdefault(sample, name)
    return {sample: pairs[sample] for sample in samples if sample in pairs}


def _words(name: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[0-9]+|[^\W0-9_]+", name.casefold()))
