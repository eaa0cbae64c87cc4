"""A rotation as degrees: first about z, then about x, and last about y."""

import math

from covey import Quat, Vec3


def rotation_of(degrees: Vec3) -> Quat:
    x, y, z = map(math.radians, degrees)
    return Quat.from_rotation_y(y) * Quat.from_rotation_x(x) * Quat.from_rotation_z(z)


def degrees_of(rotation: Quat) -> Vec3:
    right, up, back = (rotation * Vec3(*axis) for axis in ((1, 0, 0), (0, 1, 0), (0, 0, 1)))
    x = math.atan2(-back.y, math.hypot(back.x, back.z))
    if math.hypot(back.x, back.z) > 1e-5:
        y, z = math.atan2(back.x, back.z), math.atan2(right.y, up.y)
    else:  # Straight up or down, y and z turn about the same line.
        y, z = math.atan2(-right.z, right.x), 0.0
    return Vec3(*(round(math.degrees(each), 3) + 0.0 for each in (x, y, z)))
