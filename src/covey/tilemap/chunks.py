"""A layer's tile ids, in square chunks, and the edits that a game lays over them."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from covey.tilemap.lattice import Range

SIDE = 32
FARTHEST = 1 << 24  # of a cell from the first
MOST_CELLS = 1 << 27  # of a map, or of one read
UNCHANGED = 0xFFFFFFFF

Ids = NDArray[np.uint32]
Key = tuple[int, int]
Edits = Mapping[tuple[int, int, int], bytes]
"""By a layer's id and a chunk's key: runs of ids, as little-endian pairs of an id and a count.

Bytes never change, so snapshots share them, and a change is seen by identity.
"""

_EMPTY: Ids = np.zeros((SIDE, SIDE), np.uint32)


class Chunks:
    """It has no chunk that is empty."""

    def __init__(self, layer_id: int) -> None:
        self.layer_id = layer_id
        self.by_key: dict[Key, Ids] = {}

    def add(self, x: int, y: int, ids: Ids) -> None:
        """Only for building it."""
        (height, width), left, top = ids.shape, x % SIDE, y % SIDE
        rows, columns = -(-(top + height) // SIDE), -(-(left + width) // SIDE)
        padded = np.zeros((rows * SIDE, columns * SIDE), np.uint32)
        padded[top : top + height, left : left + width] = ids
        squares = padded.reshape(rows, SIDE, columns, SIDE).swapaxes(1, 2)
        is_used = squares.any(axis=(2, 3))
        for (row, column), square in zip(
            np.argwhere(is_used).tolist(), squares[is_used], strict=True
        ):
            key = x // SIDE + column, y // SIDE + row
            self.by_key[key] = (
                np.where(square, square, self.by_key[key]) if key in self.by_key else square
            )

    def keys(self, edits: Edits) -> set[Key]:
        return {*self.by_key, *((x, y) for layer, x, y in edits if layer == self.layer_id)}

    def chunk(self, key: Key, edits: Edits) -> Ids:
        """Do not change it."""
        original = self.by_key.get(key, _EMPTY)
        if (runs := edits.get((self.layer_id, *key))) is None:
            return original
        edited = unpack_runs(runs)
        return np.where(edited == UNCHANGED, original, edited)

    def read(self, cells: Range, edits: Edits, stride: int = 1) -> Ids:
        """Every `stride`th cell each way, from the first of the range."""
        left, top, right, bottom = cells
        ids = np.zeros((-(-(bottom - top) // stride), -(-(right - left) // stride)), np.uint32)
        is_vast = (right - left) * (bottom - top) > (
            len(self.by_key) + len(edits)
        ) * SIDE * SIDE * 4
        for key in self.keys(edits) if is_vast else keys_in(cells):
            if key in self.by_key or (self.layer_id, *key) in edits:
                columns, own_columns = _overlap(left, right, key[0], stride)
                rows, own_rows = _overlap(top, bottom, key[1], stride)
                ids[rows, columns] = self.chunk(key, edits)[own_rows, own_columns]
        return ids

    def edited(self, edits: Edits, x: int, y: int, ids: Ids) -> dict[tuple[int, int, int], bytes]:
        """A copy of the edits, with these ids written from that cell on."""
        result = dict(edits)
        right, bottom = x + ids.shape[1], y + ids.shape[0]
        for key in keys_in((x, y, right, bottom)):
            columns, own_columns = _overlap(x, right, key[0], 1)
            rows, own_rows = _overlap(y, bottom, key[1], 1)
            chunk = self.chunk(key, edits).copy()
            chunk[own_rows, own_columns] = ids[rows, columns]
            is_same = chunk == self.by_key.get(key, _EMPTY)
            if is_same.all():
                result.pop((self.layer_id, *key), None)
            else:
                chunk[is_same] = UNCHANGED
                result[self.layer_id, *key] = _pack(chunk)
        return result


def keys_in(cells: Range) -> Iterator[Key]:
    left, top, right, bottom = cells
    for y in range(top // SIDE, -(-bottom // SIDE)):
        for x in range(left // SIDE, -(-right // SIDE)):
            yield x, y


def changed_keys(before: Edits, after: Edits) -> set[tuple[int, int, int]]:
    return {key for key, _ in before.items() ^ after.items()}


def cells_of(keys: Any) -> Range | None:
    """The range that covers these chunks, or None for none."""
    if not keys:
        return None
    xs, ys = zip(*keys, strict=True)
    return min(xs) * SIDE, min(ys) * SIDE, (max(xs) + 1) * SIDE, (max(ys) + 1) * SIDE


def _overlap(start: int, stop: int, chunk: int, stride: int) -> tuple[slice, slice]:
    """Along one axis: where a chunk lies among the samples of a range, and which are its own."""
    first = max(0, -(-(chunk * SIDE - start) // stride))
    count = max(0, -(-(min(stop, (chunk + 1) * SIDE) - start) // stride) - first)
    own = start + first * stride - chunk * SIDE
    return slice(first, first + count), slice(own, own + count * stride, stride)


def _pack(chunk: Ids) -> bytes:
    flat = chunk.ravel()
    starts = np.flatnonzero(np.concatenate([[True], flat[1:] != flat[:-1], [True]]))
    return np.stack([flat[starts[:-1]], np.diff(starts)], axis=1).astype("<u4").tobytes()


def unpack_runs(runs: bytes) -> Ids:
    pairs = np.frombuffer(runs, "<u4", len(runs) // 8 * 2).reshape(-1, 2)
    if pairs[:, 1].sum(dtype=np.uint64) != SIDE * SIDE:
        raise ValueError("A TileMap's saved edits are damaged. Remove `_edits` from its scene.")
    return np.repeat(pairs[:, 0], pairs[:, 1]).reshape(SIDE, SIDE)
