"""A camera that keeps another entity in view."""

import math

from covey.ecs._core import Query
from covey.ecs.entity import Entity
from covey.ecs.fields import f32, field
from covey.ecs.parameters import Res
from covey.ecs.query_spec import Mut
from covey.ecs.records import ChildOf, Component
from covey.math import Vec2, Vec3
from covey.schedule.time import Time
from covey.transform import Interpolated, Transform


class Follow(Component, requires=(Transform,), category="Rendering"):
    """Moves its entity's x and y after those of `target`. The entity should have no parent."""

    target: Entity | None = None
    offset: Vec2 = Vec2()
    lag: f32 = field(default=0.0, tooltip="The seconds in which it closes half the distance.")
    dead_zone: Vec2 = field(
        default=Vec2(), tooltip="The size of a box in which the target moves freely."
    )


Poses = Query[tuple[Transform | None, Interpolated | None, ChildOf | None]]


def follow_targets(
    time: Res[Time], followers: Query[tuple[Mut[Transform], Follow]], poses: Poses
) -> None:
    """It runs just before transforms are propagated, so a follower is never a frame behind."""
    for transform, follow in followers:
        if follow.target is None or follow.target not in poses:
            continue
        goal, offset, zone = _position_of(follow.target, poses), follow.offset, follow.dead_zone
        share = 1.0 - 0.5 ** (time.delta / follow.lag) if follow.lag > 0 else 1.0
        across = _beyond(goal.x + offset.x - transform.x, zone.x / 2) * share
        along = _beyond(goal.y + offset.y - transform.y, zone.y / 2) * share
        # One NaN from the target would otherwise stay in the follower for ever.
        if (across or along) and math.isfinite(across + along):
            transform.x += across
            transform.y += along


def _beyond(distance: float, allowed: float) -> float:
    return distance - max(-allowed, min(distance, allowed))


def _position_of(target: Entity, poses: Poses) -> Vec3:
    """Where its GlobalTransform is about to be."""
    point = Vec3()
    entity: Entity | None = target
    while entity is not None:
        own, blended, link = poses[entity]
        if own is not None and blended is not None:
            point = blended._rotation * (point * blended._scale) + blended._translation
        elif own is not None:
            point = own.rotation * (point * own.scale) + own.translation
        entity = None if link is None else link.parent
    return point
