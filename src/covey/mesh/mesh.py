"""Shapes in memory."""

import enum
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from covey.math import Vec3

Floats = NDArray[np.float32]


class Topology(enum.Enum):
    """What a mesh's vertices, or its indices, make up. The value is how many each takes."""

    TRIANGLES = 3
    """Their fronts are the sides from which the corners run anticlockwise."""
    LINES = 2
    """One pixel wide."""
    POINTS = 1
    """One pixel each."""


@dataclass(frozen=True, eq=False)
class MorphTarget:
    """What is added to each vertex, times the target's weight. Each has the shape (vertices, 3)."""

    positions: ArrayLike | None = None
    normals: ArrayLike | None = None
    tangents: ArrayLike | None = None


class Mesh:
    """A shape that never changes. The arrays are copied, and each has one row per vertex.

    - `positions` (n, 3), and `indices` into them, flat or with a row per triangle or line.
    - `normals` (n, 3). Without them, triangles that share a vertex are shaded smoothly across it,
      or with `flat` each by itself. Lines and points without them are not lit.
    - `uvs` and `second_uvs` (n, 2), from the top left of an image.
    - `tangents` (n, 4), with the handedness last. Without them, normal maps follow the uvs.
    - `colors` (n, 3) or (n, 4): floats in linear light, which multiply the material's colour.
    - `joints` and `weights` (n, 4): the places in a Skin of the joints that move the vertex, and
      their shares. Fewer columns will do; of more, the four heaviest count.
    """

    def __init__(
        self,
        positions: ArrayLike,
        indices: ArrayLike | None = None,
        *,
        normals: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        second_uvs: ArrayLike | None = None,
        tangents: ArrayLike | None = None,
        colors: ArrayLike | None = None,
        joints: ArrayLike | None = None,
        weights: ArrayLike | None = None,
        morph_targets: Sequence[MorphTarget] = (),
        topology: Topology = Topology.TRIANGLES,
        flat: bool = False,
    ) -> None:
        if not isinstance(topology, Topology):
            raise TypeError(f"A mesh's topology is a member of Topology, not {topology!r}.")
        self.topology = topology
        self.positions: Floats = _floats("positions", positions, None, 3)
        count = len(self.positions)

        def optional(name: str, values: ArrayLike | None, *widths: int) -> Floats | None:
            return None if values is None else _floats(name, values, count, *widths)

        self.indices: NDArray[np.uint32] = _indices(indices, count, topology)
        """Flat. If none were given, they count up."""
        self.normals = optional("normals", normals, 3)
        """None for a flat mesh, and for lines and points that were given none."""
        if normals is None and topology is Topology.TRIANGLES and not flat:
            self.normals = _smooth_normals(self.positions, self.indices)
        self.uvs = optional("uvs", uvs, 2)
        self.second_uvs = optional("second_uvs", second_uvs, 2)
        self.tangents = optional("tangents", tangents, 4)
        self.colors = optional("colors", colors, 3, 4)
        self.joints, self.weights = _influences(joints, weights, count)
        if not all(isinstance(target, MorphTarget) for target in morph_targets):
            raise TypeError("A mesh's morph_targets are a list of MorphTarget(positions=...).")
        self.morph_targets = tuple(
            MorphTarget(
                *(
                    optional(f"morph_targets[{number}].{part}", getattr(target, part), 3)
                    for part in ("positions", "normals", "tangents")
                )
            )
            for number, target in enumerate(morph_targets)
        )
        self._is_frozen = True

    @property
    def bounds(self) -> tuple[Vec3, Vec3]:
        """The lowest and the highest corner of a box round its positions."""
        if not len(self.positions):
            return Vec3(), Vec3()
        return Vec3(*self.positions.min(0).tolist()), Vec3(*self.positions.max(0).tolist())

    def __setattr__(self, name: str, value: object) -> None:
        if "_is_frozen" in self.__dict__:
            raise AttributeError(
                "A Mesh cannot be changed. Make another, and call Assets[Mesh].replace."
            )
        self.__dict__[name] = value

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __repr__(self) -> str:
        shapes = f"{len(self.indices) // self.topology.value} {self.topology.name.lower()}"
        return f"<Mesh of {len(self.positions)} vertices and {shapes}>"


def _frozen(array: NDArray[Any]) -> NDArray[Any]:
    array.flags.writeable = False
    return array


def _numbers(name: str, values: Any) -> NDArray[Any]:
    if isinstance(values, list | tuple) and values and hasattr(values[0], "__iter__"):
        values = [tuple(row) for row in values]  # NumPy does not look into a Vec3.
    try:
        array = np.asarray(values)
    except ValueError:
        raise ValueError(f"The rows of a mesh's {name} must all have the same length.") from None
    if array.dtype.kind not in "fiu":
        raise TypeError(f"A mesh's {name} are an array of numbers, not {values!r:.60}.")
    return array


def _floats(name: str, values: ArrayLike, count: int | None, *widths: int) -> Floats:
    array = _numbers(name, values)
    if array.shape == (0,):
        array = array.reshape(0, widths[0])
    if array.ndim != 2 or array.shape[1] not in widths or count not in (None, len(array)):
        rows = "n" if count is None else count
        wanted = " or ".join(f"({rows}, {width})" for width in widths)
        raise ValueError(
            f"A mesh's {name} have the shape {wanted}, with a row for each vertex, "
            f"but these have {array.shape}."
        )
    if name == "colors" and array.dtype == np.uint8:
        array = array / 255
    with np.errstate(over="ignore"):
        array = np.array(array, np.float32, order="C")
    if not (is_finite := np.isfinite(array)).all():
        row = int(np.argmin(is_finite.all(1)))
        raise ValueError(f"A mesh's {name} must be finite, but row {row} is {array[row].tolist()}.")
    return _frozen(array)


def _whole(name: str, values: ArrayLike, limit: int, why: str) -> NDArray[Any]:
    array = _numbers(name, values)
    if array.size and array.dtype.kind == "f":
        raise TypeError(f"A mesh's {name} are integers, but these are {array.dtype}.")
    if array.size and not 0 <= array.min() <= array.max() < limit:
        wrong = array.min() if array.min() < 0 else array.max()
        raise ValueError(f"A mesh's {name} include {wrong}, but {why}.")
    return array


def _indices(given: ArrayLike | None, count: int, topology: Topology) -> NDArray[np.uint32]:
    why = f"it has {count} vertices, counted from 0"
    array = np.arange(count) if given is None else _whole("indices", given, count, why)
    each, shapes = topology.value, topology.name.lower()
    if array.size % each or (array.ndim > 1 and array.shape[-1] not in (1, each)):
        what = f"{count} vertices" if given is None else f"indices of the shape {array.shape}"
        raise ValueError(f"A mesh's {shapes} take {each} vertices each, but it has {what}.")
    return _frozen(array.astype(np.uint32, order="C").ravel())


def _influences(
    joints: ArrayLike | None, weights: ArrayLike | None, count: int
) -> tuple[NDArray[np.uint16] | None, Floats | None]:
    """Four for each vertex, whose weights add up to 1."""
    if joints is None and weights is None:
        return None, None
    if joints is None or weights is None:
        raise ValueError("A mesh needs both joints and weights, or neither.")
    places = _whole("joints", joints, 1 << 16, "they must lie from 0 to 65535")
    width = places.shape[1] if places.ndim == 2 and places.shape[1] else 4
    _floats("joints", places, count, width)
    shares = np.maximum(_floats("weights", weights, count, width), 0).astype(np.float64)
    padding = (0, 0), (0, max(0, 4 - width))
    places, shares = np.pad(places.reshape(count, width), padding), np.pad(shares, padding)
    if width > 4:
        heaviest = np.argsort(-shares, axis=1, kind="stable")[:, :4]
        places, shares = (np.take_along_axis(each, heaviest, 1) for each in (places, shares))
    shares[shares.sum(1) == 0, 0] = 1
    shares /= shares.sum(1, keepdims=True)
    return _frozen(places.astype(np.uint16)), _frozen(shares.astype(np.float32))


def _smooth_normals(positions: Floats, indices: NDArray[np.uint32]) -> Floats:
    """Each triangle counts by its area."""
    corners = positions[indices].astype(np.float64).reshape(-1, 3, 3)
    faces = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]).repeat(3, 0)
    sums = np.stack([np.bincount(indices, part, len(positions)) for part in faces.T], axis=1)
    lengths = np.linalg.norm(sums, axis=1, keepdims=True)
    return _frozen((sums / np.where(lengths > 0, lengths, 1)).astype(np.float32))
