"""Reading the animations of a glTF file."""

import numpy as np
from numpy.typing import NDArray

from covey.gltf.clips import AnimationClips
from covey.gltf.members import Member
from covey.gltf.reader import schema
from covey.gltf.reader.accessors import read_floats
from covey.gltf.reader.container import AGAIN
from covey.gltf.reader.file import File, pick
from covey.gltf.reader.nodes import unique

_PATHS = ("translation", "rotation", "scale", "weights")
_INTERPOLATIONS = ("STEP", "LINEAR", "CUBICSPLINE")


def read_clips(file: File, members: list[Member]) -> AnimationClips:
    """Read all of the file's animations, and mark the members that they move."""
    animations = file.document.animations
    reading = _Reading(file, members)
    durations = [reading.add(index, each) for index, each in enumerate(animations)]
    names = unique(each.name or f"Animation{index}" for index, each in enumerate(animations))
    keys = sorted(reading.channels)
    owners = np.array([member for member, _ in keys], np.int64)
    return AnimationClips(
        list(names),
        durations,
        np.concatenate(reading.numbers, dtype=np.float32),
        np.array([(key[1], *reading.channels[key]) for key in keys], np.int64).reshape(-1, 6),
        np.searchsorted(owners, np.arange(len(members) + 1)).astype(np.int64),
        members,
    )


class _Reading:
    def __init__(self, file: File, members: list[Member]) -> None:
        self._file, self._members = file, members
        self.numbers: list[NDArray[np.float32]] = [np.zeros(0, np.float32)]
        self.channels: dict[tuple[int, int], tuple[int, ...]] = {}
        self._size = 0
        self._times: dict[int, tuple[int, NDArray[np.float32]]] = {}  # Channels share them.

    def add(self, clip: int, animation: schema.GltfAnimation) -> float:
        """Returns its duration."""
        duration, nodes = 0.0, self._file.document.nodes
        for number, channel in enumerate(animation.channels):
            place, target = f"animations[{clip}].channels[{number}]", channel.target
            curve = pick(animation.samplers, channel.sampler, "samplers", place)
            start, times = self._times_of(curve.input, place)
            duration = max(duration, float(times[-1]))
            if target.node is None or target.path not in _PATHS:
                continue  # It belongs to an extension.
            pick(nodes, target.node, "nodes", place)
            moved, width = [target.node], 4 if target.path == "rotation" else 3
            if target.path == "weights":
                below = self._members[target.node].children[len(nodes[target.node].children) :]
                moved = [each for each in moved + below if self._members[each].weights]
                if not moved:
                    continue
                width = len(self._members[moved[0]].weights)
                self._file.allowed.numbers.spend(100 * len(moved), place)  # for their rows
            values = self._values_of(curve, target.path, len(times), width, place)
            row = start, values, len(times), width, _INTERPOLATIONS.index(curve.interpolation)
            for member in moved:
                self._members[member].is_animated = True
                self.channels[member, 4 * clip + _PATHS.index(target.path)] = row
        return duration

    def _keep(self, array: NDArray[np.float32]) -> int:
        self.numbers.append(array.ravel())
        self._size += array.size
        return self._size - array.size

    def _times_of(self, accessor: int, place: str) -> tuple[int, NDArray[np.float32]]:
        if accessor not in self._times:
            times = read_floats(self._file, accessor, place, "SCALAR")[:, 0]
            if not len(times) or (times[1:] < times[:-1]).any():
                fault = "go backwards" if len(times) else "are missing"
                raise ValueError(
                    f"The times of {place}, in accessors[{accessor}], {fault}. {AGAIN}"
                )
            self._times[accessor] = self._keep(times), times
        return self._times[accessor]

    def _values_of(self, curve: schema.Curve, path: str, keys: int, width: int, place: str) -> int:
        shape = "SCALAR" if path == "weights" else f"VEC{width}"
        values = read_floats(self._file, curve.output, place, shape)
        wanted = keys * width * (3 if curve.interpolation == "CUBICSPLINE" else 1)
        if values.size != wanted:
            raise ValueError(
                f"{place} needs {wanted:,} numbers for its {keys:,} times, "
                f"but accessors[{curve.output}] has {values.size:,}. {AGAIN}"
            )
        return self._keep(values)
