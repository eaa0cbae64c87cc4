"""The node hierarchy, as the entities that a model will have."""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from covey.gltf.members import Member, MeshPrimitive, Rig
from covey.gltf.reader import schema
from covey.gltf.reader.accessors import read_floats
from covey.gltf.reader.container import AGAIN
from covey.gltf.reader.file import File, pick
from covey.gltf.reader.fittings import read_fittings
from covey.gltf.reader.meshes import read_meshes
from covey.math import Quat, Vec3
from covey.transform import GlobalTransform, Transform


def read_members(file: File) -> list[Member]:
    """One per node, and after those one for each primitive of a node that has several."""
    document = file.document
    file.allowed.entities.spend(len(document.nodes), "its nodes")
    parents = _parents(document)
    meshes = read_meshes(file)
    rigs = [_rig(file, skin, f"skins[{index}]") for index, skin in enumerate(document.skins)]
    members, primitives = list[Member](), list[Member]()
    for index, node in enumerate(document.nodes):
        place, name = _place_of(document, index), node.name or f"Node{index}"
        member = Member(name, parents[index], _pose(file, node, place), list(node.children))
        member.fittings = read_fittings(file, node, place)
        members.append(member)
        if node.mesh is None:
            continue
        surfaces = pick(meshes, node.mesh, "meshes", place)
        rig = None if node.skin is None else pick(rigs, node.skin, "skins", place)
        weights = _weights(file, node, document.meshes[node.mesh], surfaces, place)
        if len(surfaces) == 1:
            members[-1] = _dressed(file, member, surfaces[0], rig, weights, place)
            continue
        file.allowed.entities.spend(len(surfaces), place)
        for surface in surfaces:
            member.children.append(len(document.nodes) + len(primitives))
            child = Member(f"{name}/{surface.name}", index, Transform(), [])
            primitives.append(_dressed(file, child, surface, rig, weights, place))
    members += primitives
    for member, name in zip(members, unique(each.name for each in members), strict=True):
        member.name = name
    return members


def unique(names: Iterable[str]) -> list[str]:
    """A name that comes again gets a number, as in Blender: "Wheel", "Wheel.001"."""
    given = list(names)
    taken, repeats = set(given), dict[str, int]()
    for index, name in enumerate(given):
        if name in repeats:
            while given[index] in taken:
                repeats[name] += 1
                given[index] = f"{name}.{repeats[name]:03}"
            taken.add(given[index])
        repeats.setdefault(name, 0)
    return given


def _place_of(document: schema.GltfDocument, index: int) -> str:
    name = document.nodes[index].name
    return f"nodes[{index}] ({name[:80]!r})" if name else f"nodes[{index}]"


def _parents(document: schema.GltfDocument) -> list[int | None]:
    nodes = document.nodes
    parents: list[int | None] = [None] * len(nodes)
    for index, node in enumerate(nodes):
        for child in node.children:
            pick(nodes, child, "nodes", _place_of(document, index))
            if (other := parents[child]) is not None:
                raise ValueError(
                    f"{_place_of(document, child)} is a child of both {_place_of(document, other)} "
                    f"and {_place_of(document, index)}, so the nodes form a cycle or share it. "
                    f"{AGAIN}"
                )
            parents[child] = index
    reached = [index for index, parent in enumerate(parents) if parent is None]
    for index in reached:
        reached += nodes[index].children
    if len(reached) < len(nodes):
        climbed: dict[int, int] = {}
        above: int | None = min(set(range(len(nodes))).difference(reached))
        while above is not None and above not in climbed:
            climbed[above], above = len(climbed), parents[above]
        assert above is not None
        cycle = [above, *reversed(list(climbed)[climbed[above] :])]
        path = " -> ".join(_place_of(document, each) for each in cycle[:10])
        raise ValueError(f"Its nodes form a cycle: {path}{' ...' * (len(cycle) > 10)}. {AGAIN}")
    return parents


def _pose(file: File, node: schema.Node, place: str) -> Transform:
    if node.matrix is None or node.translation or node.rotation or node.scale:
        turn = node.rotation or (0, 0, 0, 1)
        length = math.hypot(*turn)
        rotation = Quat(*(each / length for each in turn)) if length else Quat()
        return Transform(Vec3(*node.translation or ()), rotation, Vec3(*node.scale or (1, 1, 1)))
    x, y, z, translation = (Vec3(*node.matrix[at : at + 3]) for at in (0, 4, 8, 12))
    placed = GlobalTransform(translation, x, y, z)
    if any(abs(a.normalize().dot(b.normalize())) > 1e-3 for a, b in ((x, y), (y, z), (z, x))):
        file.warn(f"The matrix of {place} loses its shear. Apply its transform before exporting.")
    return Transform(translation, placed.rotation, placed.scale)


def _rig(file: File, skin: schema.GltfSkin, place: str) -> Rig:
    for joint in skin.joints:
        pick(file.document.nodes, joint, "nodes", place)
    if skin.inverse_bind_matrices is None:
        return Rig(skin.joints, None)
    columns = read_floats(file, skin.inverse_bind_matrices, place, "MAT4")
    if len(columns) < (count := len(skin.joints)):
        raise ValueError(f"{place} has {count} joints, but {len(columns)} matrices. {AGAIN}")
    matrices = np.array(columns[:count].reshape(count, 4, 4).swapaxes(1, 2), order="C")
    matrices.flags.writeable = False  # All instances share it.
    return Rig(skin.joints, matrices)


def _weights(
    file: File, node: schema.Node, mesh: schema.GltfMesh, surfaces: list[MeshPrimitive], place: str
) -> tuple[float, ...]:
    count = max((len(each.mesh.morph_targets) for each in surfaces), default=0)
    file.allowed.numbers.spend(count * len(surfaces), place)
    given = (node.weights or mesh.weights)[:count]
    return given + (0.0,) * (count - len(given))


def _dressed(
    file: File,
    member: Member,
    surface: MeshPrimitive,
    rig: Rig | None,
    weights: tuple[float, ...],
    place: str,
) -> Member:
    if rig is None or not surface.joint_count:
        return replace(member, surface=surface, weights=weights)
    if surface.joint_count > len(rig.joints):
        raise ValueError(
            f"The mesh of {place} names joint {surface.joint_count - 1}, "
            f"but its skin has {len(rig.joints)}. {AGAIN}"
        )
    file.allowed.numbers.spend(len(rig.joints), place)
    return replace(member, surface=surface, weights=weights, rig=rig)
