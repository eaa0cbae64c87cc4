"""The primitives of meshes, as parts of the file."""

import itertools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from covey.gltf.members import MeshPrimitive
from covey.gltf.reader import schema
from covey.gltf.reader.accessors import read_floats, read_integers
from covey.gltf.reader.container import AGAIN
from covey.gltf.reader.file import File
from covey.gltf.reader.materials import Materials
from covey.mesh import Mesh, MorphTarget, Topology

_POINTS, _LINES, _LINE_LOOP, _LINE_STRIP, _TRIANGLES, _TRIANGLE_STRIP, _TRIANGLE_FAN = range(7)


def read_meshes(file: File) -> list[list[MeshPrimitive]]:
    """Per mesh, those of its primitives that have positions."""
    for index, mesh in enumerate(file.document.meshes):
        count = sum(1 + len(each.targets) for each in mesh.primitives)
        file.allowed.primitives.spend(count, f"meshes[{index}]")
    materials = Materials(file)
    return [
        [
            _surface(file, materials, primitive, index, number)
            for number, primitive in enumerate(mesh.primitives)
            if "POSITION" in primitive.attributes
        ]
        for index, mesh in enumerate(file.document.meshes)
    ]


def _surface(
    file: File, materials: Materials, given: schema.Primitive, index: int, number: int
) -> MeshPrimitive:
    place = f"meshes[{index}].primitives[{number}]"
    material = materials.handle(given.material, place)
    mesh = _mesh(file, given, place)
    label = f"Mesh{index}/Primitive{number}" if number else f"Mesh{index}"
    name = None if given.material is None else file.document.materials[given.material].name
    joint_count = 0 if mesh.joints is None else int(mesh.joints.max(initial=0)) + 1
    handle = file.context.add(label, mesh)
    return MeshPrimitive(name or f"Primitive{number}", mesh, handle, material, joint_count)


def _mesh(file: File, given: schema.Primitive, place: str) -> Mesh:
    def read(name: str, *shapes: str, among: dict[str, int] = given.attributes) -> Any:
        if name not in among:
            return None
        label, are_fractions = f"{place}.{name}", name.startswith(("COLOR", "WEIGHTS"))
        if name.startswith("JOINTS"):
            array = read_integers(file, among[name], label, *shapes)
        else:
            array = read_floats(file, among[name], label, *shapes, are_fractions=are_fractions)
        if len(array) != count:
            raise ValueError(
                f"{label} has {len(array):,} elements, but there are {count:,} vertices. {AGAIN}"
            )
        return array

    positions = read_floats(file, given.attributes["POSITION"], f"{place}.POSITION", "VEC3")
    count = len(positions)
    if given.indices is None:
        order = np.arange(count, dtype=np.uint32)
    else:
        order = read_integers(file, given.indices, f"{place}.indices", "SCALAR")[:, 0]
    if given.mode not in (_POINTS, _LINES, _TRIANGLES):
        file.allowed.numbers.spend(2 * len(order), place)
    indices, topology = _listed(order, given.mode)
    normals = read("NORMAL", "VEC3")
    arrays = {
        "normals": normals,
        "tangents": None if normals is None else read("TANGENT", "VEC4"),
        "uvs": read("TEXCOORD_0", "VEC2"),
        "second_uvs": read("TEXCOORD_1", "VEC2"),
        "colors": read("COLOR_0", "VEC3", "VEC4"),
    }
    if sets := _influence_sets(given):
        weights = np.hstack([read(f"WEIGHTS_{each}", "VEC4") for each in sets])
        joints = np.hstack([read(f"JOINTS_{each}", "VEC4") for each in sets])
        arrays |= {"weights": weights, "joints": joints * (weights > 0)}  # Unused ones hold junk.
    parts = ("POSITION",) if normals is None else ("POSITION", "NORMAL", "TANGENT")
    targets = [
        MorphTarget(*(read(part, "VEC3", among=target) for part in parts))
        for target in given.targets
    ]
    try:
        return Mesh(
            positions, indices, **arrays, morph_targets=targets, topology=topology, flat=True
        )
    except ValueError as error:
        raise ValueError(f"{place} is wrong. {error} {AGAIN}") from None


def _influence_sets(given: schema.Primitive) -> list[int]:
    def exists(number: int) -> bool:
        return f"JOINTS_{number}" in given.attributes and f"WEIGHTS_{number}" in given.attributes

    return list(itertools.takewhile(exists, itertools.count()))


def _listed(order: NDArray[Any], mode: int) -> tuple[NDArray[Any], Topology]:
    """Strips, loops and fans become plain lists."""
    if mode == _LINE_LOOP:
        return np.stack([order, np.roll(order, -1)], 1), Topology.LINES
    if mode == _LINE_STRIP:
        return np.stack([order[:-1], order[1:]], 1), Topology.LINES
    if mode in (_TRIANGLE_STRIP, _TRIANGLE_FAN):
        corners = np.stack([order[:-2], order[1:-1], order[2:]], 1)
        if mode == _TRIANGLE_FAN:
            corners[:, 0] = order[:1]
        else:
            corners[1::2, 1:] = corners[1::2, :0:-1]
        return corners, Topology.TRIANGLES
    return order, {_POINTS: Topology.POINTS, _LINES: Topology.LINES}.get(mode, Topology.TRIANGLES)
