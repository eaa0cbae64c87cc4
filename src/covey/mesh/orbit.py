"""A camera that the mouse turns about a point."""

import math

from covey import Component, Entity, Local, Mut, Query, Res, Time, f32, field
from covey.input import InputQueue, Key, Keyboard, Mouse, MouseButton
from covey.math import Vec2, Vec3
from covey.mesh.camera import Camera3D
from covey.mesh.dragging import follow_drags, notches
from covey.mesh.steering import STEEPEST, angles_of, are_finite, bounded, rotation_of, write
from covey.render import Camera
from covey.render.drawing import ErrorReporter
from covey.transform import Transform

_RADIANS_PER_PIXEL = 0.006
_ZOOM_PER_NOTCH = math.log(1.15)
_UNSEEN = 1e-5  # What is left of a move is then made at once, so that the camera comes to rest.
_NEAREST, _FURTHEST = 1e-12, 1e12
_USUAL_OFFSET = Vec3(0.0, 2.0, 5.0)  # for a camera that is right on its target
_PITCHES = -math.pi / 2, math.pi / 2


class OrbitControls(Component, requires=(Camera3D,), category="Rendering"):
    """Keeps its camera facing `target`. A drag turns it, a right drag pans, and the wheel zooms.

    It starts from the entity's Transform, which the game may set at any time.
    """

    target: Vec3 = field(default=Vec3(), tooltip="The point that it turns about.")
    lag: f32 = field(
        default=0.04, range=(0, 1), tooltip="The seconds in which it makes half of a move."
    )
    auto_rotation: f32 = field(
        default=0.0, range=(-2, 2), tooltip="Radians a second, while it is not dragged."
    )
    sensitivity: f32 = field(default=1.0, range=(0, 4), tooltip="Multiplies turning and zooming.")
    min_distance: f32 = field(
        default=0.0, range=(0, 100), tooltip="From the target; or the height, if orthographic."
    )
    max_distance: f32 = field(default=math.inf, range=(0, 1000), tooltip="Like min_distance.")
    min_pitch: f32 = field(
        default=-math.pi / 2, range=_PITCHES, tooltip="Radians above the target's horizon."
    )
    max_pitch: f32 = field(
        default=math.pi / 2, range=_PITCHES, tooltip="Radians above the target's horizon."
    )
    can_pan: bool = field(default=True, tooltip="Whether the mouse moves the target.")
    enabled: bool = field(default=True, tooltip="Otherwise it leaves the camera alone.")
    _buttons: int = field(default=0, transient=True)
    # What was asked for, and is still to be done: yaw, pitch, and the logarithm of the zoom;
    _turn: Vec3 = field(default=Vec3(), transient=True)
    # and the pan, in heights of the viewport.
    _pan: Vec2 = field(default=Vec2(), transient=True)


def orbit_cameras(
    time: Res[Time],
    mouse: Res[Mouse],
    keys: Res[Keyboard],
    queue: Res[InputQueue],
    cameras: Query[tuple[Entity, Mut[OrbitControls], Mut[Transform], Mut[Camera3D], Camera]],
    errors: Local[ErrorReporter],
) -> None:
    for entity, orbit, transform, lens, camera in cameras:
        if fault := _fault_in(orbit):
            errors.report(f"The OrbitControls of {entity} do nothing: {fault}.")
        if fault or not orbit.enabled or not are_finite(*transform.translation):
            write(orbit, _buttons=0, _turn=Vec3(), _pan=Vec2())
            continue
        buttons, turn, pan = 0, orbit._turn, orbit._pan
        if camera.active and camera.target is None:
            buttons, moved = follow_drags(orbit._buttons, lens, mouse, queue)
            turning = moved[MouseButton.LEFT]
            panning = moved[MouseButton.RIGHT] or moved[MouseButton.MIDDLE]
            if orbit.can_pan and (keys.held(Key.LEFT_SHIFT) or keys.held(Key.RIGHT_SHIFT)):
                turning, panning = Vec2(), panning or turning
            yaw, pitch = turning * Vec2(-1, 1) * _RADIANS_PER_PIXEL
            turn += Vec3(yaw, pitch, -notches(lens, mouse) * _ZOOM_PER_NOTCH) * orbit.sensitivity
            if orbit.can_pan:
                pan += panning / max(lens._extent.y, 1.0)
        seconds = time.real_delta
        left = 0.5 ** (seconds / orbit.lag) if orbit.lag > 0 else 0.0
        left *= turn.length() + pan.length() > _UNSEEN
        drift = Vec3(0.0 if buttons else orbit.auto_rotation * seconds, 0.0, 0.0)
        _move(orbit, transform, lens, turn * (1 - left) + drift, pan * (1 - left))
        write(orbit, _buttons=buttons, _turn=turn * left, _pan=pan * left)


def _fault_in(orbit: OrbitControls) -> str:
    if not are_finite(*orbit.target, orbit.auto_rotation, orbit.sensitivity, orbit.min_distance):
        return "target, auto_rotation, sensitivity and min_distance must be finite"
    if not orbit.lag >= 0:
        return "lag must be 0 or more"
    if not (orbit.min_distance <= orbit.max_distance and orbit.max_distance > 0):
        return "max_distance must be above 0, and at least min_distance"
    if not orbit.min_pitch <= orbit.max_pitch:
        return "max_pitch must be at least min_pitch"
    return ""


def _move(
    orbit: OrbitControls, transform: Transform, lens: Camera3D, turn: Vec3, pan: Vec2
) -> None:
    start, target = transform.translation, orbit.target
    # In f32, a move of less than this would only be rounding, and must not count as a change.
    grain = (start.length() + target.length()) * 4e-7
    offset = start - target or _USUAL_OFFSET
    yaw, dip = angles_of(-offset, transform)
    yaw += turn.x
    pitch = bounded(bounded(turn.y - dip, orbit.min_pitch, orbit.max_pitch), -STEEPEST, STEEPEST)
    distance = offset.length()
    # So close that rounding would lose the direction, it could never be zoomed out again.
    low = max(orbit.min_distance, _NEAREST, target.length() * 1e-4)
    high = min(orbit.max_distance, _FURTHEST)
    zoom = math.exp(bounded(turn.z, -20.0, 20.0))
    if lens.orthographic:
        write(lens, height=bounded(lens.height * zoom, low, high))
        seen = lens.height
    else:
        distance = bounded(distance * zoom, low, high)
        seen = 2 * distance * math.tan(bounded(lens.field_of_view, 0.0, 3.1) / 2)
    rotation = rotation_of(yaw, -pitch)
    if pan and are_finite(seen):
        target += rotation * Vec3(-pan.x, pan.y, 0.0) * seen
        write(orbit, target=target)
    end = target + rotation * Vec3(0.0, 0.0, distance)
    is_aimed = all(
        (rotation * axis).distance(transform.rotation * axis) < 1e-6 + 4 * grain / distance
        for axis in (Vec3(1.0, 0.0, 0.0), Vec3(0.0, 0.0, 1.0))
    )
    if turn.x or pan or end.distance(start) > grain or not is_aimed:
        write(transform, translation=end, rotation=rotation)
