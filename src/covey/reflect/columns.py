"""Columns of numbers, in which native fields are kept."""

import math
from typing import Any, TypeAlias

import numpy as np

from covey.reflect.errors import out_of_range

Numbers: TypeAlias = np.ndarray[Any, Any]
Layout: TypeAlias = dict[str, Any]
"""How a save describes a field: its "name", "form" and "leaves", and what the form adds."""

INT64_MAX = 2**63 - 1


def numbers_for(label: str, dtype: np.dtype[Any], values: Any, shape: tuple[int, ...]) -> Numbers:
    """Convert many numbers (or one for all) by the rules for storing a single one."""
    array = np.asarray(values)
    if array.shape not in (shape, ()):
        raise ValueError(f"{label} takes an array of shape {shape}, not {array.shape}.")
    if array.size and array.dtype.kind not in {"b": "b", "f": "biuf"}.get(dtype.kind, "biu"):
        raise TypeError(
            f"{label} holds {dtype}, and was given an array of {array.dtype}. "
            "Convert it with astype(), or change the field's type."
        )
    if array.size and array.dtype != dtype and dtype.kind in "iu":
        limits = np.iinfo(dtype)
        for extreme in (int(array.min()), int(array.max())):
            if not limits.min <= extreme <= limits.max:
                raise out_of_range(label, limits.min, limits.max, extreme)
    with np.errstate(over="ignore"):
        return array.astype(dtype, copy=False)


def distinct(column: Numbers) -> list[int]:
    """The values in a column. It is quick where neighbouring rows have the same one."""
    changes = column[1:][column[1:] != column[:-1]]
    return list(np.unique(np.concatenate([column[:1], changes])).tolist())


def plain_numbers(column: Numbers) -> list[Any]:
    """The column as JSON can hold it, with text for the numbers that are not finite."""
    numbers: list[Any] = column.tolist()
    if column.dtype.kind == "f" and not np.isfinite(column).all():
        return [each if math.isfinite(each) else repr(each) for each in numbers]
    return numbers


def one_nan(array: Numbers) -> Numbers:
    """Which NaN an operation gives is up to the compiler and the CPU, so all count as one."""
    return np.where(np.isnan(array), np.nan, array) if array.dtype.kind == "f" else array
