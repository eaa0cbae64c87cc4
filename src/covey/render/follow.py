"""A camera that keeps another entity in view."""

import math
from array import array

from covey import ChildOf, Component, Entity, Mut, Query, Res, Time, f32, field
from covey.assets import Assets
from covey.math import Vec2, Vec3
from covey.render import projection
from covey.render.camera import Camera, Camera2D
from covey.render.image import Image
from covey.render.views import pixels_of, scale_of
from covey.transform import GlobalTransform, Interpolated, Transform
from covey.window import Window

_UNTURNED = GlobalTransform()


class Follow(Component, requires=(Transform,), category="Rendering"):
    """Moves its entity's x and y after those of `target`. The entity should have no parent."""

    target: Entity | None = None
    offset: Vec2 = Vec2()
    lag: f32 = field(default=0.0, tooltip="The seconds in which it closes half the distance.")
    dead_zone: Vec2 = field(
        default=Vec2(), tooltip="The size of a box in which the target moves freely."
    )
    bounds_min: Vec2 = field(
        default=Vec2(-math.inf, -math.inf), tooltip="The lower left of what it may show."
    )
    bounds_max: Vec2 = field(
        default=Vec2(math.inf, math.inf), tooltip="The upper right of what it may show."
    )


Poses = Query[tuple[Transform | None, Interpolated | None, ChildOf | None]]


def follow_targets(
    time: Res[Time],
    window: Res[Window],
    images: Res[Assets[Image]],
    followers: Query[tuple[Mut[Transform], Follow, Camera | None, Camera2D | None]],
    poses: Poses,
) -> None:
    """Move each Follow. It runs just before transforms are propagated, so none is a frame late."""
    for transform, follow, camera, lens in followers:
        if follow.target is None or follow.target not in poses:
            continue
        goal, offset, zone = _position_of(follow.target, poses), follow.offset, follow.dead_zone
        share = 1.0 - 0.5 ** (time.delta / follow.lag) if follow.lag > 0 else 1.0
        here, low, high = transform.translation, follow.bounds_min, follow.bounds_max
        across = _beyond(goal.x + offset.x - here.x, zone.x / 2)
        along = _beyond(goal.y + offset.y - here.y, zone.y / 2)
        # One NaN from the target would otherwise stay in the follower for ever.
        if not math.isfinite((across + along) * share):
            continue
        reach = Vec2()
        if camera is not None and lens is not None and any(map(math.isfinite, (*low, *high))):
            reach = _half_view(camera, lens, transform, window, images)
        x = _approach(here.x, across, share, low.x + reach.x, high.x - reach.x)
        y = _approach(here.y, along, share, low.y + reach.y, high.y - reach.y)
        x, y = array("f", (x, y))  # A move that is lost in rounding must not count as a change.
        if (x != here.x or y != here.y) and math.isfinite(x + y):
            transform.x, transform.y = x, y


def _approach(start: float, distance: float, share: float, low: float, high: float) -> float:
    """The goal is bounded too, so that it slows down before an edge."""
    if low > high:
        return (low + high) / 2
    goal = min(max(start + distance, low), high)
    return min(max(start + (goal - start) * share, low), high)


def _half_view(
    camera: Camera, lens: Camera2D, transform: Transform, window: Window, images: Assets[Image]
) -> Vec2:
    """How far it sees each way. Camera2D knows that only for the last frame, and not in a save."""
    size, scale = pixels_of(window), scale_of(window)
    if camera.target is not None:
        if camera.target not in images or (image := images.get(camera.target)) is None:
            return Vec2()
        size, scale = (image.width, image.height), 1.0
    try:
        found = projection.of_camera(camera, lens, _UNTURNED, size, scale)
    except ValueError:  # update_cameras says why.
        return Vec2()
    if found is None:
        return Vec2()
    width, height = found.viewport[2] * found.right[0], found.viewport[3] * found.up[1]
    turn, stretch = transform.rotation, transform.scale
    side, top = Vec3(width / 2 * stretch.x, 0, 0), Vec3(0, height / 2 * stretch.y, 0)
    if turn.w != 1:
        side, top = turn * side, turn * top
    return Vec2(abs(side.x) + abs(top.x), abs(side.y) + abs(top.y))


def _beyond(distance: float, allowed: float) -> float:
    return distance - max(-allowed, min(distance, allowed))


def _position_of(target: Entity, poses: Poses) -> Vec3:
    """Where its GlobalTransform is about to be."""
    point = Vec3()
    entity: Entity | None = target
    while entity is not None:
        own, blended, link = poses[entity]
        if own is not None and blended is not None:
            translation, rotation, scale = blended.pose
            point = translation if entity == target else rotation * (point * scale) + translation
        elif own is not None and entity == target:  # Nothing turns its own origin.
            point = own.translation
        elif own is not None:
            point = own.rotation * (point * own.scale) + own.translation
        entity = None if link is None else link.parent
    return point
