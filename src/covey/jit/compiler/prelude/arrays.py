"""Counting and finding the elements of an array of one dimension."""

from typing import Any

import numpy as np

from covey.jit.compiler.prelude.intrinsics import beyond_reach


def counted(row: Any) -> Any:
    """Each value, and how often it comes. All NaNs count as one value."""
    values, counts, found = np.sort(row), np.zeros(len(row), np.int64), 0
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


def place_for(row: Any, value: Any, is_right: Any) -> Any:
    """NaNs come last."""
    low, high = 0, len(row)
    while low < high:
        middle = (low + high) // 2
        if not _is_before(value, row[middle]) if is_right else _is_before(row[middle], value):
            low = middle + 1
        else:
            high = middle
    return np.int64(low)


def _is_before(one: Any, other: Any) -> Any:
    return one < other or (other != other and one == one)


def interpolated(x: Any, xs: Any, ys: Any) -> Any:
    """All are float64. Where a slope from one end gives NaN, NumPy tries the other end."""
    at = place_for(xs, x, True) - 1
    if x != x and len(xs) > 1:
        return x
    if at < 0 or at == len(xs) - 1 or xs[at] == x:
        return ys[max(at, np.int64(0))]
    slope = (ys[at + 1] - ys[at]) / (xs[at + 1] - xs[at])
    for end in range(at, at + 2):
        y = slope * (x - xs[end]) + ys[end]
        if y == y:
            return y
    return ys[at] if ys[at] == ys[at + 1] else y


def check_curve(xs: Any, ys: Any) -> None:
    if not len(xs):
        raise ValueError("array of sample points is empty")
    if len(xs) != len(ys):
        raise ValueError("fp and xp are not of the same length.")
    for at in range(1, len(xs)):
        if not xs[at - 1] <= xs[at]:
            beyond_reach("What np.interp gives is not defined unless its xp rises. Sort that.")


def medians(rows: Any) -> Any:
    """Along the last axis. A NaN is sorted to the end, and is then the median."""
    rows, count = np.sort(rows), rows.shape[-1]
    middle = rows[..., max(count - 1, 0) // 2 : count // 2 + 1].mean(axis=-1)
    if count:
        middle = np.where(np.isnan(rows[..., -1]), np.nan, middle)
    return middle
