"""What each shadow map covers. A sun's are fitted to what is seen, so no scale needs tuning."""

import math
from typing import NamedTuple

import numpy as np

from covey.math import Vec3
from covey.mesh.drawing.lights import GpuLight
from covey.mesh.drawing.limits import LAMP_SIDE, MOST_CASCADES, SUN_SIDE
from covey.mesh.projection import Matrix, Projection3D

_FACES = [Vec3(*(side * (axis == at) for at in range(3))) for axis in range(3) for side in (1, -1)]
_WIDEST_CONE = 1.1  # from the axis. A wider one is sharper with a point light's six maps.
_INNER_SHARE = 0.91  # of a cascade. In the rest, lighting.wgsl fades to the next.


class Coverage(NamedTuple):
    clip_from_world: Matrix
    texel: float


class Measures(NamedTuple):
    """See `MeshDrawList.measures`."""

    receivers: list[float]
    everything: list[float]
    nearest: float
    furthest_caster: float


def of_light(light: GpuLight, camera: Projection3D, measures: Measures) -> list[Coverage]:
    return _of_sun(light, camera, measures) if light.is_sun else _of_lamp(light)


def _of_lamp(lamp: GpuLight) -> list[Coverage]:
    is_narrow = lamp.outer <= _WIDEST_CONE
    half = (math.tan(lamp.outer) if is_narrow else 1.0) * (1 + 16 / LAMP_SIDE)  # for the filter
    found = []
    for forward in [-lamp.backward] if is_narrow else _FACES:
        place = (0, 0, 1, 1), lamp.position, *_beside(forward), forward
        sight = Projection3D(*place, False, half, lamp.range * 1e-4, lamp.range)
        found.append(Coverage(sight.clip_from_world(), 2 * half / LAMP_SIDE))
    return found


def _of_sun(sun: GpuLight, camera: Projection3D, measures: Measures) -> list[Coverage]:
    """From the finest on. Their sizes go in steps, and their texels stay put in the world."""
    near, far = _depths(camera, measures)
    far = min(far, sun.range)
    if not near <= far:
        return []
    axes = np.array([tuple(each) for each in (*_beside(-sun.backward), sun.backward)])
    middle, halves = _turned(measures.receivers, axes)
    top = sum(each[2] for each in _turned(measures.everything, axes))
    whole = max(halves[0], halves[1], 1e-9)
    bottom = middle[2] - halves[2] - whole / 10
    depth = (top - bottom) * 1.01 + whole / 10
    origin, forward = axes @ tuple(camera.origin), axes @ tuple(camera.forward)
    found = []
    for stop in [far] if camera.orthographic else _splits(near, far, measures.furthest_caster):
        ahead, radius = _sphere_round(camera, near, stop)
        x, y, _ = origin + forward * ahead if radius < whole else middle
        half = _stepped(min(radius, whole) / _INNER_SHARE, 4)
        texel = 2 * half / SUN_SIDE
        matrix = np.identity(4)
        matrix[:3, :3], matrix[:2, 3] = axes, np.round([-x / texel, -y / texel]) * texel
        matrix[2, 3] = -bottom
        found.append(Coverage(np.diag([1 / half, 1 / half, 1 / depth, 1.0]) @ matrix, texel))
        if radius >= whole:
            break
        near = stop
    return found


def _beside(forward: Vec3) -> tuple[Vec3, Vec3]:
    right = forward.cross(Vec3(0, 1, 0) if abs(forward.y) < 0.999 else Vec3(0, 0, 1)).normalize()
    return right, right.cross(forward)


def _turned(box: list[float], axes: Matrix) -> tuple[list[float], list[float]]:
    """The middle of a box, and half its size, along other axes."""
    low, high = np.array(box[:3]), np.array(box[3:])
    return (axes @ (low + high) / 2).tolist(), (np.abs(axes) @ (high - low) / 2).tolist()


def _stepped(value: float, steps_to_double: int) -> float:
    return float(2 ** (math.ceil(math.log2(value) * steps_to_double) / steps_to_double))


def _depths(camera: Projection3D, measures: Measures) -> tuple[float, float]:
    """Between which the view can meet the box round the receivers."""
    box, half_width, half_height = measures.receivers, camera.half_width, camera.half_height
    near, far, least, most = camera.near, camera.far, 0.0, 0.0
    if box[0] > box[3]:
        return math.inf, 0.0
    if not camera.orthographic:
        near = max(near, measures.nearest / math.hypot(1, half_width, half_height))
    parts = zip(camera.origin, camera.right, camera.up, camera.forward, strict=True)
    for axis, (origin, right, up, forward) in enumerate(parts):
        low, high = box[axis] - origin, box[axis + 3] - origin
        least += min(low * forward, high * forward)
        most += max(low * forward, high * forward)
        aside = half_width * abs(right) + half_height * abs(up)
        widening, slack = (0.0, aside) if camera.orthographic else (aside, 0.0)
        # Along this axis, the view's slice at a depth d reaches the box if `d * slope >= gap`.
        for slope, gap in ((widening + forward, low - slack), (widening - forward, -high - slack)):
            if slope > 1e-6:
                near = max(near, gap / slope)
            elif slope < -1e-6:
                far = min(far, gap / slope)
    near, far = max(near, least), min(far, most)
    step = _stepped(max(abs(far - near), half_height), 1) / 8
    if camera.orthographic:
        return math.floor(near / step) * step, math.ceil(far / step) * step
    return _stepped(near, 2) / math.sqrt(2), _stepped(max(far, near), 2)


def _splits(near: float, far: float, furthest_caster: float) -> list[float]:
    """Where each cascade ends. Bare ground beyond all that stands on it gets just one."""
    busy = _stepped(2 * max(furthest_caster, near), 2)
    rest = [far] if 3 * busy < far else []
    stop, most = busy if rest else far, MOST_CASCADES - len(rest)
    ratio = min(stop / near, 5.0**most)
    count = min(max(math.ceil(math.log(ratio, 2.5)), 1), most)
    return [stop / ratio ** (left / count) for left in reversed(range(count))] + rest


def _sphere_round(camera: Projection3D, near: float, far: float) -> tuple[float, float]:
    """The depth of the middle, and the radius, for a slice of the view. Turning changes neither."""
    corner = math.hypot(camera.half_width, camera.half_height)
    if camera.orthographic:
        return (near + far) / 2, math.hypot((far - near) / 2, corner)
    middle = min(far, (near + far) * (1 + corner * corner) / 2)
    return middle, math.hypot(far - middle, far * corner)
