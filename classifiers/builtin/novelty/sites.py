"""What the places where a query differs from its candidates say, beyond their number.

A change at a slowly evolving place, such as a codon's second letter, tells of more time than another, and so
does a transversion. Rates are read from the candidates themselves, so the marker need not be known.
"""

from typing import NamedTuple

import numpy as np

from taxbench.sequences.compiling import compiled, lean
from taxbench.sequences.lanes import WIDTH, add_where, count_bits, fill, load, store, vectors

DIFFERENCES, TRANSVERSIONS, STRETCHES, SLOW, OUT_OF_PHASE, SINGULAR, RARE_MATCHES = range(7)
MEASURES = 7
NEARBY = 12  # a place's rate is that of every third place within this distance
SURPRISE = -np.log(1.01 - np.arange(WIDTH + 1) / WIDTH)  # of a match, by how many candidates differ
UNIT, SUMMED_AT_ONCE = 32, 192  # Weights are whole 32nds, and their sums must fit 16 bits.


class Sites(NamedTuple):
    """For each letter of the queries, a bit per candidate."""

    covered: np.ndarray
    differs: np.ndarray
    transversion: np.ndarray  # or the start of a gap


@compiled
def measure_sites(sites: Sites, starts: np.ndarray) -> np.ndarray:
    """Queries x candidates x measures."""
    measures, sums = np.zeros((len(starts) - 1, WIDTH, MEASURES), np.float32), vectors(MEASURES)
    for query in range(len(measures)):
        first, last = starts[query], starts[query + 1]
        covered, differs = sites.covered[first:last], sites.differs[first:last]
        rates = np.zeros(last - first + 2 * NEARBY, np.float32)
        for i in range(last - first):
            rates[NEARBY + i] = np.float32(count_bits(differs[i])) / np.float32(
                max(count_bits(covered[i]), 1)
            )
        _measure(covered, differs, sites.transversion[first:last], rates, sums, measures[query])
    return measures


@lean
def _measure(
    covered: np.ndarray,
    differs: np.ndarray,
    transversion: np.ndarray,
    rates: np.ndarray,
    sums: np.ndarray,
    measures: np.ndarray,
) -> None:
    first, second, third = _every_third(rates), _every_third(rates[1:]), _every_third(rates[2:])
    fastest = 0 if first >= max(second, third) else 1 if second >= third else 2
    mean = (first + second + third) / max(len(covered), 1) + 0.002
    for start in range(0, len(covered), SUMMED_AT_ONCE):
        sums[:] = 0
        for i in range(start, min(start + SUMMED_AT_ONCE, len(covered))):
            bits, rate = differs[i], rates[NEARBY + i]
            if bits:
                nearby = (_every_third(rates[i : i + 2 * NEARBY + 1]) - rate) / (2 * NEARBY // 3)
                _add(sums, DIFFERENCES, bits, 1.0)
                _add(sums, TRANSVERSIONS, transversion[i], 1.0)
                _add(sums, STRETCHES, bits & ~differs[max(i - 1, 0)], 1.0)
                _add(sums, SLOW, bits, mean / (nearby + 0.3 * mean))
                _add(sums, OUT_OF_PHASE, bits, 0.0 if i % 3 == fastest else 1.0)
                _add(sums, SINGULAR, bits, (1.0 - rate) ** 2)
                _add(sums, RARE_MATCHES, covered[i] & ~bits, SURPRISE[int(rate * WIDTH)])
        for measure in range(MEASURES):
            for lane in range(WIDTH):
                measures[lane, measure] += sums[measure, lane] / UNIT


@lean
def _every_third(values: np.ndarray) -> float:
    total = np.float32(0)
    for i in range((len(values) + 2) // 3):
        total += values[np.uint64(3 * i)]
    return float(total)


@lean
def _add(sums: np.ndarray, measure: int, bits: int, weight: float) -> None:
    store(sums, measure, add_where(load(sums, measure), bits, fill(int(weight * UNIT + 0.5))))
