"""Sorting and counting the elements of an array of one dimension."""

import math
from typing import Any

import numpy as np

from covey.jit.compiler.prelude.intrinsics import beyond_reach


def order_of(row: Any) -> Any:
    """NaNs come last."""
    numbers = [at for at in range(len(row)) if row[at] == row[at]]
    numbers.sort(key=lambda at: row[at])
    numbers += [at for at in range(len(row)) if row[at] != row[at]]
    return np.array(numbers, np.int64)


def stably_sorted(row: Any) -> Any:
    return row[order_of(row)]


def in_order(row: Any) -> Any:
    result = stably_sorted(row)
    for at in range(1, len(result)):
        before, after = float(result[at - 1]), float(result[at])
        if before == after and math.copysign(1.0, before) != math.copysign(1.0, after):
            beyond_reach("How NumPy sorts 0.0 and -0.0 depends on the CPU. Add 0.0 first.")
    return result


def counted(row: Any) -> Any:
    """Each value, and how often it comes. All NaNs count as one value."""
    values, counts, found = in_order(row), np.zeros(len(row), np.int64), 0
    for value in values:
        if not found or (value != values[found - 1] and values[found - 1] == values[found - 1]):
            values[found] = value
            found += 1
        counts[found - 1] += 1
    return values[:found], counts[:found]


def unique(row: Any) -> Any:
    return counted(row)[0]


def bin_counts(row: Any, least: Any) -> Any:
    if least < 0:
        raise ValueError("'minlength' must not be negative")
    for value in row:
        if value < 0:
            raise ValueError("'list' argument must have no negative elements")
        least = max(least, int(value) + 1)
    counts = np.zeros(least, np.int64)
    for value in row:
        counts[int(value)] += 1
    return counts


def is_in(array: Any, wanted: Any) -> Any:
    found = np.zeros(array.shape, bool)
    for value in wanted:
        found |= array == value
    return found
