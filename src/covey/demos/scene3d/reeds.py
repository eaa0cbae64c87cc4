"""Reeds that sway. Each is one mesh, which a chain of joints bends."""

import math

import numpy as np

from covey import (
    App,
    ChildOf,
    Color,
    Component,
    Mut,
    Quat,
    Query,
    Res,
    Time,
    Update,
    Vec3,
    World,
    compiled,
)
from covey.assets import Assets
from covey.demos.scene3d.orrery import spin
from covey.demos.scene3d.terrace import on_circle
from covey.mesh import Mesh, Mesh3D, Skin, StandardMaterial, cylinder, sphere
from covey.transform import Transform

JOINTS = 5
BONE = 0.4  # the distance between two joints
HEIGHT = JOINTS * BONE


class Sway(Component):
    phase: float = 0.0


def stalk() -> Mesh:
    """A ball, drawn out to a point. Each vertex is shared between the two joints nearest to it."""
    ball = sphere(1, segments=24)
    along = np.arccos(-ball.positions[:, 1].clip(-1, 1)) / math.pi
    positions = ball.positions * (0.2 - 0.19 * along)[:, np.newaxis]
    positions[:, 1] = along * HEIGHT
    nearness = 1 - abs(np.subtract.outer(along * (JOINTS - 1), range(JOINTS)))
    return Mesh(
        positions,
        ball.indices,
        normals=ball.positions * (1, 0.1, 1),
        colors=np.outer(1 - along, (0.01, 0.1, 0.08)) + np.outer(along, (0.25, 0.65, 0.2)),
        joints=np.tile(range(JOINTS), (len(along), 1)),
        weights=nearness.clip(0, 1),
    )


def plant(world: World) -> None:
    meshes, materials = world.resource(Assets[Mesh]), world.resource(Assets[StandardMaterial])
    reed = Mesh3D(meshes.add(stalk()), materials.add(StandardMaterial(roughness=0.4)))
    glow = StandardMaterial(emissive=Color.from_hex("#ffd98a"), emissive_strength=1.5)
    bud = Mesh3D(meshes.add(sphere(0.06, segments=12)), materials.add(glow))
    clay = StandardMaterial(Color.from_hex("#3a3548"), roughness=0.8)
    pot = Mesh3D(meshes.add(cylinder(0.4, 0.35)), materials.add(clay))
    # Each of these takes a point of the mesh to where its joint, at rest, sees it.
    inverse_binds = np.tile(np.identity(4), (JOINTS, 1, 1))
    inverse_binds[:, 1, 3] = -BONE * np.arange(JOINTS)

    for place in range(4):
        bed = world.spawn(pot, Transform(on_circle(7.9, math.tau * (place + 0.25) / 4, 0.175)))
        for number in range(5):
            lean = Quat.from_rotation_y(number * math.tau / 5) * Quat.from_rotation_x(0.18)
            size = Vec3(1, 1, 1) * (0.7 + 0.12 * (number * 2 % 5))
            root = Transform(on_circle(0.15, number * math.tau / 5), lean, size)
            parent = whole = world.spawn(reed, root, ChildOf(bed))
            joints = []
            for joint in range(JOINTS):
                sway = Sway(place + 1.3 * number - 0.8 * joint)
                parent = world.spawn(Transform(y=BONE if joint else 0), sway, ChildOf(parent))
                joints.append(parent)
            world.insert(whole, Skin(tuple(joints), inverse_binds))
            world.spawn(bud, Transform(y=BONE), ChildOf(parent))


@compiled
def sway(time: Res[Time], joints: Query[tuple[Mut[Transform], Sway]]) -> None:
    for transform, joint in joints:
        angle = time.elapsed * 1.5 + joint.phase
        forwards = Quat.from_rotation_x(0.05 + 0.13 * math.sin(angle))
        transform.rotation = forwards * Quat.from_rotation_z(0.1 * math.cos(angle * 0.7))


def plugin(app: App) -> None:
    plant(app.world)
    app.add_systems(Update, sway, after=spin)
