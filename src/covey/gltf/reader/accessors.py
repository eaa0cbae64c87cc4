"""Accessors, as arrays with a row for each element. They may be views of a buffer."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from covey.gltf.reader.container import AGAIN
from covey.gltf.reader.file import File, pick
from covey.gltf.reader.schema import Sparse

_TYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


def read_floats(
    file: File, index: int, place: str, *shapes: str, are_fractions: bool = False
) -> NDArray[np.float32]:
    """`shapes` are those that will do. Integers that `are_fractions` are normalised regardless."""
    array = _read(file, index, place, shapes)
    if array.dtype.kind == "f":
        if not np.isfinite(array).all():
            row = np.isfinite(array).all(1).argmin()
            raise ValueError(
                f"Element {row} of accessors[{index}], for {place}, is not finite. {AGAIN}"
            )
        return array
    floats = array.astype(np.float32)
    if are_fractions or file.document.accessors[index].normalized:
        floats /= np.iinfo(array.dtype).max
        np.maximum(floats, -1, out=floats)
    return floats


def read_integers(file: File, index: int, place: str, shape: str) -> NDArray[Any]:
    array = _read(file, index, place, (shape,))
    if array.dtype.kind != "u":
        raise ValueError(
            f"{place} takes unsigned integers, but accessors[{index}] has {array.dtype}. {AGAIN}"
        )
    return array


def _read(file: File, index: int, place: str, shapes: tuple[str, ...]) -> NDArray[Any]:
    accessor, own = pick(file.document.accessors, index, "accessors", place), f"accessors[{index}]"
    if accessor.type not in shapes:
        raise ValueError(
            f"{place} takes {' or '.join(shapes)}, but {own} is {accessor.type:.20}. {AGAIN}"
        )
    shape, kind = (accessor.count, _WIDTHS[accessor.type]), _TYPES[accessor.component_type]
    array = None
    if accessor.buffer_view is not None:
        array = _in_view(file, accessor.buffer_view, accessor.byte_offset, shape, kind, own)
    file.allowed.numbers.spend(shape[0] * shape[1], own)
    if array is None:
        array = np.zeros(shape, kind)
    return array if accessor.sparse is None else _patched(file, array, accessor.sparse, own)


def _in_view(
    file: File, index: int, offset: int, shape: tuple[int, int], kind: Any, place: str
) -> NDArray[Any]:
    data, stride = file.view(index, place)
    size = np.dtype(kind).itemsize
    length = size * shape[1]
    if 0 < stride < length:
        raise ValueError(
            f"The elements of {place} take {length} bytes, but the stride of "
            f"bufferViews[{index}] is {stride}. {AGAIN}"
        )
    if not shape[0]:
        return np.zeros(shape, kind)
    stride = stride or length
    if (end := offset + stride * (shape[0] - 1) + length) > len(data):
        raise ValueError(
            f"{place} lies outside its buffer: it ends at byte {end:,} of bufferViews[{index}], "
            f"which has {len(data):,}. {AGAIN}"
        )
    return np.ndarray(shape, kind, data, offset, (stride, size))


def _patched(file: File, array: NDArray[Any], sparse: Sparse, owner: str) -> NDArray[Any]:
    place, (count, width) = f"{owner}.sparse", array.shape
    if sparse.count > count:
        raise ValueError(f"{place} replaces {sparse.count:,} of {count:,} elements. {AGAIN}")
    where, what = sparse.indices, sparse.values
    kind = _TYPES[where.component_type]
    rows = _in_view(file, where.buffer_view, where.byte_offset, (sparse.count, 1), kind, place)
    shape = sparse.count, width
    values = _in_view(file, what.buffer_view, what.byte_offset, shape, array.dtype, place)
    if len(rows) and rows.max() >= count:
        raise ValueError(f"{place} replaces element {rows.max()}, but there are {count}. {AGAIN}")
    patched = array.copy()
    patched[rows[:, 0]] = values
    return patched
