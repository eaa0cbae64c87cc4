"""Between the components' columns and the bodies. It relies on the order of their fields."""

import cython
from cython import address, double, p_float, pointer
from cython.cimports.covey.physics.core.chipmunk import Body, Vec
from cython.cimports.covey.physics.core.layout import (
    BAD_FORCE,
    BAD_MASS,
    BAD_POSITION,
    BAD_ROTATION,
    BAD_SETTING,
    BAD_VELOCITY,
    DYNAMIC,
    KINEMATIC,
    NONE,
    STATIC,
    Engine,
    Frame,
    Node,
    Problem,
)
from cython.cimports.libc.math import INFINITY, cos, fabs, sin, sqrt
from cython.cimports.libc.stdint import int32_t, uint8_t
from cython.cimports.libc.string import memcmp

if not cython.compiled:
    from .geometry import along, dot, minus, turned, turned_back, vec
    from .nodes import append, hold_still, list_pieces, move_node

LARGEST = cython.declare(double, 1e9)

Poses = cython.struct(
    x=p_float,
    y=p_float,
    z=p_float,
    rotation_x=p_float,
    rotation_y=p_float,
    rotation_z=p_float,
    rotation_w=p_float,
    scale_x=p_float,
    scale_y=p_float,
    scale_z=p_float,
)
Bodies = cython.struct(
    kind=pointer[int32_t],
    velocity_x=p_float,
    velocity_y=p_float,
    spin=p_float,
    mass=p_float,
    gravity_scale=p_float,
    damping=p_float,
    angular_damping=p_float,
    is_upright=pointer[uint8_t],
    force_x=p_float,
    force_y=p_float,
    torque=p_float,
)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def store(place: p_float, value: double, noise: double) -> cython.bint:
    """Returns whether that changed it. Without the solver's noise, what rests does not change."""
    before: cython.float = place[0]
    place[0] = 0 if fabs(value) < noise else value
    return place[0] != before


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
@cython.exceptval(check=False)
def read_pose(
    engine: pointer[Engine], node: pointer[Node], poses: pointer[Poses], row: cython.Py_ssize_t
) -> cython.bint:
    """Place the node by its Transform, unless it is there. Returns whether the scale is new."""
    seen = cython.declare(cython.float[6])
    seen[0], seen[1] = poses.x[row], poses.y[row]
    seen[2], seen[3] = poses.rotation_z[row], poses.rotation_w[row]
    seen[4], seen[5] = poses.scale_x[row], poses.scale_y[row]
    if node.is_placed and memcmp(seen, node.seen, 24) == 0:
        return False
    is_rescaled: cython.bint = memcmp(seen + 4, node.seen + 4, 8) != 0
    node.seen, node.is_placed = seen, True
    frame: pointer[Frame] = address(node.frame)
    local: Vec = vec(seen[0] * frame.scale.x, seen[1] * frame.scale.y)
    origin: Vec = along(frame.origin, turned(local, frame.turn), 1)
    half: Vec = vec(seen[3], seen[2] * mirroring(frame))
    turn: Vec = turned(along(vec(0, 0), turned(half, half), 1 / dot(half, half)), frame.turn)
    if not (is_sane(origin.x) and is_sane(origin.y)):
        node.pose_problem = BAD_POSITION
    elif not (is_sane(turn.x) and is_sane(turn.y)):
        node.pose_problem = BAD_ROTATION
    else:
        node.pose_problem = NONE
        move_node(engine, node, origin, turn)
    node.is_absent = node.is_misshapen or node.pose_problem != NONE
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
) -> cython.void:
    """Move and turn it about its centre of mass. The node takes the rounded result."""
    if shift.x == 0 and shift.y == 0 and angle == 0:
        return
    frame: pointer[Frame] = address(node.frame)
    if angle != 0:
        half: Vec = vec(cos(angle / 2), sin(angle / 2))
        arm: Vec = turned(node.body.local_centre, node.body.x_axis)
        shift = along(shift, minus(arm, turned(arm, turned(half, half))), 1)
        half.y *= mirroring(frame)
        half = turned(vec(poses.rotation_w[row], poses.rotation_z[row]), half)
        length: double = sqrt(dot(half, half))
        poses.rotation_x[row] = poses.rotation_y[row] = 0
        poses.rotation_z[row], poses.rotation_w[row] = half.y / length, half.x / length
    shift = turned_back(shift, frame.turn)
    poses.x[row] += shift.x / frame.scale.x
    poses.y[row] += shift.y / frame.scale.y
    read_pose(engine, node, poses, row)


@cython.cfunc
@cython.exceptval(check=False)
def problem_of(bodies: pointer[Bodies], row: cython.Py_ssize_t) -> Problem:
    if not is_sane(
        fabs(bodies.velocity_x[row]) + fabs(bodies.velocity_y[row]) + fabs(bodies.spin[row])
    ):
        return BAD_VELOCITY
    if bodies.kind[row] == KINEMATIC:
        return NONE
    if not 1 / LARGEST <= bodies.mass[row] <= LARGEST:
        return BAD_MASS
    if (
        not fabs(bodies.force_x[row]) + fabs(bodies.force_y[row]) + fabs(bodies.torque[row])
        < INFINITY
    ):
        return BAD_FORCE
    if not (0 <= bodies.damping[row] <= LARGEST and 0 <= bodies.angular_damping[row] <= LARGEST):
        return BAD_SETTING
    return NONE if is_sane(bodies.gravity_scale[row]) else BAD_SETTING


@cython.cfunc
@cython.exceptval(check=False)
def set_kind(engine: pointer[Engine], node: pointer[Node], kind: cython.int) -> cython.void:
    """It is left at rest, with an infinite mass."""
    body: pointer[Body] = node.body
    body.mass = body.moment = INFINITY
    body.inverse_mass = body.inverse_moment = 0
    hold_still(body)
    node.kind = kind
    if node.is_in_moving_index != (kind != STATIC):
        list_pieces(engine, node, False)
        node.is_in_moving_index = kind != STATIC
        list_pieces(engine, node, True)


@cython.cfunc
@cython.exceptval(check=False)
def read_body(
    engine: pointer[Engine], node: pointer[Node], bodies: pointer[Bodies], row: cython.Py_ssize_t
) -> cython.void:
    kind: cython.int = bodies.kind[row]
    node.value_problem = NONE if kind == STATIC else problem_of(bodies, row)
    node.is_stepped = kind != STATIC and node.value_problem == NONE and not node.is_absent
    set_kind(engine, node, kind if node.is_stepped or kind == STATIC else KINEMATIC)
    body: pointer[Body] = node.body
    if node.is_stepped:
        body.velocity = vec(bodies.velocity_x[row], bodies.velocity_y[row])
        body.spin = 0 if bodies.is_upright[row] else bodies.spin[row]
    if node.kind == DYNAMIC:
        body.mass, body.inverse_mass = bodies.mass[row], 1.0 / bodies.mass[row]
        if not bodies.is_upright[row]:
            body.moment = body.mass * node.unit_moment
            body.inverse_moment = 1 / body.moment
        body.force, body.torque = vec(bodies.force_x[row], bodies.force_y[row]), bodies.torque[row]
        node.gravity_scale = bodies.gravity_scale[row]
        node.damping, node.angular_damping = bodies.damping[row], bodies.angular_damping[row]
        append(engine, address(engine.falling), node)


@cython.cfunc
@cython.exceptval(check=False)
def move_body(
    engine: pointer[Engine], node: pointer[Node], poses: pointer[Poses], row: cython.Py_ssize_t
) -> cython.void:
    body: pointer[Body] = node.body
    shift: Vec = along(vec(0, 0), along(body.velocity, body.bias, 1), engine.delta)
    angle: double = (body.spin + body.spin_bias) * engine.delta
    if node.kind == DYNAMIC and fabs(shift.x) + fabs(shift.y) < 1e-5 and fabs(angle) < 1e-6:
        return  # The solver's noise would keep what rests changing for ever.
    if is_sane(shift.x) and is_sane(shift.y) and is_sane(angle):  # Else the next step reports it.
        write_pose(engine, node, poses, row, shift, angle)


@cython.cfunc
@cython.exceptval(check=False)
def write_body(node: pointer[Node], bodies: pointer[Bodies], row: cython.Py_ssize_t) -> cython.bint:
    """Returns whether a value differs."""
    differs: cython.bint = False
    if node.is_stepped:
        differs |= store(bodies.velocity_x + row, node.body.velocity.x, 1e-5)
        differs |= store(bodies.velocity_y + row, node.body.velocity.y, 1e-5)
        differs |= store(bodies.spin + row, node.body.spin, 1e-6)
    if node.value_problem == NONE:
        differs |= store(bodies.force_x + row, 0, 0) | store(bodies.force_y + row, 0, 0)
        differs |= store(bodies.torque + row, 0, 0)
    return differs
