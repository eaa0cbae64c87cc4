"""Outlines of what the simulation has."""

import cmath
import math
from itertools import pairwise

from covey import Entity, Query, Res, ResMut
from covey.math import Color, Vec2
from covey.physics.bodies import BodyKind, RigidBody
from covey.physics.queries import Physics
from covey.physics.reading import CHARACTER
from covey.physics.resources import PhysicsSettings
from covey.sprite import Gizmos

_OF_KIND = {
    BodyKind.STATIC: Color(0.3, 0.9, 0.4),
    BodyKind.KINEMATIC: Color(0.3, 0.7, 1.0),
    BodyKind.DYNAMIC: Color(1.0, 0.6, 0.2),
}
_CHARACTER, _SENSOR, _JOINT = Color(1.0, 0.4, 0.9), Color(1.0, 1.0, 0.3), Color(1.0, 1.0, 1.0)


def draw_physics(
    settings: Res[PhysicsSettings],
    physics: Res[Physics],
    gizmos: ResMut[Gizmos] | None,
    bodies: Query[RigidBody],
) -> None:
    """Outline each convex piece and each joint, while `PhysicsSettings.debug_draw` is on."""
    if gizmos is None or not settings.debug_draw:
        return
    mirror = physics._mirror
    poses = {0: (0j, 1 + 0j)}
    for entity, (role, _) in sorted(mirror.bodies.items()):
        if (found := mirror.simulation.outlines(entity)) is None:
            continue
        origin, turn, pieces = found
        poses[entity] = origin, turn
        body = bodies.get(Entity(entity))
        kind = BodyKind.STATIC if body is None else body.kind
        for points, radius, is_sensor in pieces:
            color = _SENSOR if is_sensor else _CHARACTER if role == CHARACTER else _OF_KIND[kind]
            _draw_hull(gizmos, points, radius, turn, color)
    for _, held in sorted(mirror.linkage.joints.items()):
        if held.recipes and all(each in poses for each in held.ends):
            anchors = zip(
                held.ends, (held.joint.first_anchor, held.joint.second_anchor), strict=True
            )
            ends = [_vec(poses[end][0] + poses[end][1] * complex(*at)) for end, at in anchors]
            gizmos.line(ends[0], ends[1], _JOINT)
            for end in ends:
                gizmos.circle(end, 2.0, _JOINT)


def _draw_hull(
    gizmos: Gizmos, points: list[complex], radius: float, turn: complex, color: Color
) -> None:
    if len(points) == 1:
        gizmos.circle(_vec(points[0]), radius, color)
        gizmos.line(_vec(points[0]), _vec(points[0] + turn * radius), color)
        return
    if len(points) == 2:
        side = cmath.phase(points[1] - points[0]) + math.pi / 2
        points = [
            end + cmath.rect(radius, side + math.pi * (half + step / 8))
            for half, end in enumerate(points)
            for step in range(9)
        ]
    for start, end in pairwise(map(_vec, [*points, points[0]])):
        gizmos.line(start, end, color)


def _vec(point: complex) -> Vec2:
    return Vec2(point.real, point.imag)
