"""Kinematic bodies whose Transforms are written, as by a tween.

Such a body is put back where the last step left it, and goes to its new place during this one. The
solver gets that move in two parts. The velocity is what riders take on, and the rest is a bias,
which pushes them aside and leaves them no speed.
"""

import cython
from cython import address, cast, double, pointer, sizeof
from cython.cimports.covey.physics.core.chipmunk import Body, Vec
from cython.cimports.covey.physics.core.layout import Engine, KinematicPose, Node
from cython.cimports.libc.math import atan2, fabs
from cython.cimports.libc.string import memset

if not cython.compiled:
    from .geometry import along, cross, dot, is_same, length_of, minus, scaled, turned
    from .impact import turn_along
    from .lists import push_item
    from .nodes import move_node

# In one step, a longer move is a teleport, unless the body was going half as fast already.
LONGEST_MOVE = cython.declare(double, 64)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def travel_of(node: pointer[Node], shift: Vec, angle: double) -> double:
    return length_of(shift) + fabs(angle) * node.extent


@cython.cfunc
@cython.exceptval(check=False)
def follow_transform(
    engine: pointer[Engine], node: pointer[Node], last: pointer[KinematicPose]
) -> cython.void:
    """Add the body's row to `kinematic`. `last` is its row from the step before, or NULL."""
    now = cython.declare(KinematicPose)
    memset(address(now), 0, sizeof(KinematicPose))
    now.entity, now.clock = node.entity, engine.clock_of_frame
    body: pointer[Body] = node.body
    if last and not (is_same(last.origin, body.origin) and is_same(last.turn, body.x_axis)):
        put_back(engine, node, last, address(now))
    push_item(engine, address(engine.kinematic), address(now), sizeof(KinematicPose))


@cython.cfunc
@cython.exceptval(check=False)
def put_back(
    engine: pointer[Engine],
    node: pointer[Node],
    last: pointer[KinematicPose],
    now: pointer[KinematicPose],
) -> cython.void:
    body: pointer[Body] = node.body
    delta: double = engine.delta
    shift: Vec = minus(body.centre, along(last.origin, turned(body.local_centre, last.turn), 1))
    angle: double = atan2(cross(last.turn, body.x_axis), dot(last.turn, body.x_axis))
    travel: double = travel_of(node, shift, angle)
    last_speed: double = travel_of(node, last.velocity, last.spin)
    # The move took a step if a fixed system made it, and otherwise the frames since the last one.
    # The two differ unless frames are as long as steps, and the steadier reading is the right one.
    seconds: double = engine.clock_of_frame - last.clock
    is_by_frames: cython.bint = last.is_trailing or (
        seconds > 0 and fabs(travel / seconds - last_speed) < fabs(travel / delta - last_speed)
    )
    share: double = 1 / engine.steps_left if is_by_frames else 1
    if not travel * share <= max(LONGEST_MOVE, 2 * last_speed * delta):
        return
    if last.is_trailing:
        now.velocity, now.spin = last.velocity, last.spin
    else:
        rate: double = 1 / (seconds if is_by_frames else delta)
        now.velocity, now.spin = scaled(shift, rate), angle * rate
    now.is_trailing = share < 1
    # A sudden move passes on no speed, so that a nudge does not fling what lies on the body.
    speed: double = travel_of(node, now.velocity, now.spin)
    passed: double = 2 * last_speed / speed if speed > 2 * last_speed else 1
    if last.is_trailing and not last.is_steady:
        passed = 0
    now.is_steady = passed > 0
    body.velocity = along(body.velocity, now.velocity, passed)
    body.spin += now.spin * passed
    body.bias = along(scaled(shift, share / delta), now.velocity, -passed)
    body.spin_bias = angle * share / delta - now.spin * passed
    node.is_put_back, node.written_origin, node.written_turn = True, body.origin, body.x_axis
    move_node(engine, node, last.origin, last.turn)


@cython.cfunc
@cython.exceptval(check=False)
def note_kinematic_pose(
    engine: pointer[Engine], node: pointer[Node], at: cython.Py_ssize_t
) -> cython.void:
    """Complete the body's row, once it has moved."""
    if at >= engine.kinematic.count:  # Memory has run out.
        return
    now: pointer[KinematicPose] = cast(pointer[KinematicPose], engine.kinematic.items) + at
    now.origin, now.turn = node.body.origin, node.body.x_axis
    if now.is_trailing:
        now.turn = turn_along(address(node.path), 1)
        arm: Vec = turned(node.body.local_centre, now.turn)
        now.origin = minus(along(node.path.centre, node.path.shift, 1), arm)
