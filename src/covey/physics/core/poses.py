"""Between the columns of Transform and the bodies."""

import cython
from cython import address, double, pointer
from cython.cimports.covey.physics.core.chipmunk import Vec
from cython.cimports.covey.physics.core.layout import (
    BAD_POSITION,
    BAD_ROTATION,
    NONE,
    Engine,
    Frame,
    Node,
)
from cython.cimports.libc.math import cos, fabs, sin, sqrt
from cython.cimports.libc.string import memcmp

if not cython.compiled:
    from .columns import Poses
    from .geometry import along, dot, minus, turned, turned_back, vec
    from .nodes import disturb, move_node, note_absence

LARGEST = cython.declare(double, 1e9)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def is_sane(value: double) -> cython.bint:
    return fabs(value) <= LARGEST


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def mirroring(frame: pointer[Frame]) -> double:
    return -1 if frame.scale.x * frame.scale.y < 0 else 1


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def flatten(x: double, y: double, z: double, w: double, half: pointer[Vec]) -> cython.bint:
    """Find half of a rotation's turn about z. Returns whether it mirrors x before that turn.

    It does if it shows the entity's back, as a half turn about y does.
    """
    is_flipped: cython.bint = x * x + y * y > z * z + w * w
    half[0] = vec(y, -x) if is_flipped else vec(w, z)
    return is_flipped


def flattened(x: double, y: double, z: double, w: double) -> tuple:
    """`flatten` for Python, which gets the half turn as a complex number."""
    half: Vec = vec(0, 0)
    is_flipped: cython.bint = flatten(x, y, z, w, address(half))
    return complex(half.x, half.y), is_flipped


@cython.cfunc
@cython.exceptval(check=False)
def read_pose(
    engine: pointer[Engine], node: pointer[Node], poses: pointer[Poses], row: cython.Py_ssize_t
) -> cython.bint:
    """Place the node by its Transform, unless it is there. Returns whether the scale is new."""
    half: Vec = vec(0, 0)
    is_flipped: cython.bint = flatten(
        poses.rotation_x[row],
        poses.rotation_y[row],
        poses.rotation_z[row],
        poses.rotation_w[row],
        address(half),
    )
    seen = cython.declare(cython.float[6])
    seen[0], seen[1], seen[2], seen[3] = poses.x[row], poses.y[row], half.x, half.y
    seen[4], seen[5] = -poses.scale_x[row] if is_flipped else poses.scale_x[row], poses.scale_y[row]
    if node.is_placed and memcmp(seen, node.seen, 24) == 0:
        return False
    is_rescaled: cython.bint = memcmp(seen + 4, node.seen + 4, 8) != 0
    node.seen, node.is_placed = seen, True
    frame: pointer[Frame] = address(node.frame)
    local: Vec = vec(seen[0] * frame.scale.x, seen[1] * frame.scale.y)
    origin: Vec = along(frame.origin, turned(local, frame.turn), 1)
    half.y *= mirroring(frame)
    turn: Vec = turned(along(vec(0, 0), turned(half, half), 1 / dot(half, half)), frame.turn)
    if is_sane(origin.x) and is_sane(origin.y) and is_sane(turn.x) and is_sane(turn.y):
        node.pose_problem = NONE
        move_node(engine, node, origin, turn)
    else:
        is_there: cython.bint = is_sane(origin.x) and is_sane(origin.y)
        node.pose_problem = BAD_ROTATION if is_there else BAD_POSITION
        disturb(engine, node)
    note_absence(node)
    return is_rescaled


@cython.cfunc
@cython.exceptval(check=False)
def write_pose(
    engine: pointer[Engine],
    node: pointer[Node],
    poses: pointer[Poses],
    row: cython.Py_ssize_t,
    shift: Vec,
    angle: double,
) -> cython.bint:
    """Move and turn it about its centre of mass. Returns whether that changed the Transform.

    The node takes the rounded result.
    """
    if shift.x == 0 and shift.y == 0 and angle == 0:
        return False
    before = cython.declare(cython.float[6])
    before = node.seen
    frame: pointer[Frame] = address(node.frame)
    if angle != 0:
        half: Vec = vec(cos(angle / 2), sin(angle / 2))
        arm: Vec = turned(node.body.local_centre, node.body.x_axis)
        shift = along(shift, minus(arm, turned(arm, turned(half, half))), 1)
        half.y *= mirroring(frame)
        about_z: Vec = turned(vec(poses.rotation_w[row], poses.rotation_z[row]), half)
        tilt: Vec = turned(vec(poses.rotation_x[row], poses.rotation_y[row]), half)
        length: double = sqrt(dot(about_z, about_z) + dot(tilt, tilt))
        # Adding 0 turns a negative zero into a plain one.
        poses.rotation_x[row], poses.rotation_y[row] = tilt.x / length + 0, tilt.y / length + 0
        poses.rotation_z[row], poses.rotation_w[row] = about_z.y / length, about_z.x / length
    shift = turned_back(shift, frame.turn)
    poses.x[row] += shift.x / frame.scale.x
    poses.y[row] += shift.y / frame.scale.y
    read_pose(engine, node, poses, row)
    return memcmp(before, node.seen, 24) != 0
