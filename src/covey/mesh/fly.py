"""A camera that the keys and the mouse fly."""

import math

from covey import Component, Entity, Local, Mut, Query, Res, Time, f32, field
from covey.input import InputQueue, Key, Keyboard, Mouse, MouseButton
from covey.math import Vec3
from covey.mesh.camera import Camera3D
from covey.mesh.dragging import follow_drags, notches
from covey.mesh.steering import STEEPEST, angles_of, are_finite, bounded, rotation_of, write
from covey.render import Camera
from covey.render.drawing import ErrorReporter
from covey.transform import Transform

_RADIANS_PER_PIXEL = 0.004
_SPEED_PER_NOTCH = 1.25
_SPEEDS = 1e-6, 1e9


class FlyControls(Component, requires=(Camera3D,), category="Rendering"):
    """W, A, S and D move its camera, Q and E lower and raise it, and a drag turns it."""

    speed: f32 = field(
        default=5.0, range=(0, 100), tooltip="World units a second. The wheel changes it."
    )
    boost: f32 = field(default=4.0, range=(1, 20), tooltip="Multiplies it while Shift is held.")
    lag: f32 = field(
        default=0.06, range=(0, 1), tooltip="The seconds in which it gains half its speed."
    )
    sensitivity: f32 = field(default=1.0, range=(0, 4), tooltip="Multiplies turning.")
    look_button: MouseButton = field(default=MouseButton.RIGHT, tooltip="A drag with it turns.")
    enabled: bool = field(default=True, tooltip="Otherwise it leaves the camera alone.")
    _buttons: int = field(default=0, transient=True)
    _velocity: Vec3 = field(default=Vec3(), transient=True)


def fly_cameras(
    time: Res[Time],
    mouse: Res[Mouse],
    keys: Res[Keyboard],
    queue: Res[InputQueue],
    cameras: Query[tuple[Entity, Mut[FlyControls], Mut[Transform], Camera3D, Camera]],
    errors: Local[ErrorReporter],
) -> None:
    for entity, fly, transform, lens, camera in cameras:
        is_sound = are_finite(fly.speed, fly.boost, fly.lag, fly.sensitivity) and fly.lag >= 0
        if not is_sound:
            errors.report(
                f"The FlyControls of {entity} do nothing: speed, boost, lag and sensitivity must "
                "be finite, and lag must be 0 or more."
            )
        is_watched = camera.active and camera.target is None
        if not (is_sound and fly.enabled and is_watched and are_finite(*transform.rotation)):
            write(fly, _buttons=0, _velocity=Vec3())
            continue
        buttons, moved = follow_drags(fly._buttons, lens, mouse, queue)
        write(fly, _buttons=buttons)
        if turn := moved[fly.look_button] * _RADIANS_PER_PIXEL * fly.sensitivity:
            yaw, pitch = angles_of(transform.forward, transform)
            pitch = bounded(pitch - turn.y, -STEEPEST, STEEPEST)
            write(transform, rotation=rotation_of(yaw - turn.x, pitch))
        if wheel := notches(lens, mouse):
            write(fly, speed=bounded(fly.speed * _SPEED_PER_NOTCH**wheel, *_SPEEDS))
        _glide(fly, transform, _wanted_velocity(fly, transform, keys), time.real_delta)


def _wanted_velocity(fly: FlyControls, transform: Transform, keys: Keyboard) -> Vec3:
    heading = (
        transform.forward * (keys.held(Key.W) - keys.held(Key.S))
        + transform.right * (keys.held(Key.D) - keys.held(Key.A))
        + Vec3(0, keys.held(Key.E) - keys.held(Key.Q), 0)
    )
    is_boosted = keys.held(Key.LEFT_SHIFT) or keys.held(Key.RIGHT_SHIFT)
    return heading.clamp_length(0.0, 1.0) * fly.speed * (fly.boost if is_boosted else 1.0)


def _glide(fly: FlyControls, transform: Transform, wanted: Vec3, seconds: float) -> None:
    """The path is the integral of the velocity, so the length of the frames plays no part."""
    excess = fly._velocity - wanted
    is_gliding = fly.lag > 0 and abs(fly.speed) * 1e-4 < excess.length() < math.inf
    left = 0.5 ** (seconds / fly.lag) if is_gliding else 0.0
    step = wanted * seconds
    if is_gliding:
        step += excess * ((1 - left) * fly.lag / math.log(2))
    write(fly, _velocity=wanted + excess * left if is_gliding else wanted)
    write(transform, translation=transform.translation + step)
