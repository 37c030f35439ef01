"""The operations on sparse tables that searching by k-mer needs."""

import numpy as np

from taxbench.sequences.kmers import Counts, compiled


def transpose(table: Counts, width: int) -> Counts:
    starts = np.zeros(width + 1, np.int64)
    np.cumsum(column_sizes(table.columns, width), out=starts[1:])
    values, rows = _scatter(*table, starts[:-1].copy())
    return Counts(values, rows, starts)


def multiply(left: Counts, right: Counts, width: int) -> np.ndarray:
    """The product, as a dense array of `width` columns."""
    product = np.zeros((len(left.starts) - 1, width))
    _multiply(*left, *right, product)
    return product


@compiled
def column_sizes(columns: np.ndarray, width: int) -> np.ndarray:
    """Like np.bincount, which would first copy the columns to 64 bits."""
    sizes = np.zeros(width, np.int64)
    for column in columns:
        sizes[column] += 1
    return sizes


@compiled
def _scatter(values: np.ndarray, columns: np.ndarray, starts: np.ndarray, free: np.ndarray) -> tuple:
    moved, rows = np.empty_like(values), np.empty_like(columns)
    for row in range(len(starts) - 1):
        for entry in range(starts[row], starts[row + 1]):
            place = free[columns[entry]]
            moved[place], rows[place] = values[entry], row
            free[columns[entry]] += 1
    return moved, rows


@compiled
def _multiply(
    values: np.ndarray,
    columns: np.ndarray,
    starts: np.ndarray,
    right_values: np.ndarray,
    right_columns: np.ndarray,
    right_starts: np.ndarray,
    product: np.ndarray,
) -> None:
    for row in range(len(product)):
        sums = product[row]
        for entry in range(starts[row], starts[row + 1]):
            first, last = right_starts[columns[entry]], right_starts[columns[entry] + 1]
            factor, targets, terms = values[entry], right_columns[first:last], right_values[first:last]
            for i in range(len(targets)):
                sums[np.uint32(targets[i])] += factor * terms[i]
