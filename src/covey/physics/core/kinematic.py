"""Kinematic bodies whose Transforms are written, as by a tween.

Such a body is put back where the last step left it, and goes to its new place during this one. The
solver gets that move in two parts. The velocity is what riders take on, and the rest is a bias,
which pushes them aside and leaves them no speed.
"""

import cython
from cython import address, cast, double, pointer, sizeof
from cython.cimports.covey.physics.core.chipmunk import Body, Vec
from cython.cimports.covey.physics.core.layout import Engine, KinematicPose, Node, Path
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
    if last:
        is_teleport: cython.bint = not measure_move(engine, node, last, address(now))
        node.is_driven = not (is_same(last.origin, body.origin) and is_same(last.turn, body.x_axis))
        node.is_driven |= travel_of(node, now.velocity, now.spin) > 0
        node.written_origin, node.written_turn = body.origin, body.x_axis
        if node.is_driven and not is_teleport:
            put_back(engine, node, last, address(now))
    push_item(engine, address(engine.kinematic), address(now), sizeof(KinematicPose))


@cython.cfunc
@cython.exceptval(check=False)
def path_from(body: pointer[Body], origin: Vec, turn: Vec) -> Path:
    """The way from an earlier pose to the one that it has."""
    centre: Vec = along(origin, turned(body.local_centre, turn), 1)
    angle: double = atan2(cross(turn, body.x_axis), dot(turn, body.x_axis))
    return Path(centre, turn, minus(body.centre, centre), angle)


@cython.cfunc
@cython.exceptval(check=False)
def measure_move(
    engine: pointer[Engine],
    node: pointer[Node],
    last: pointer[KinematicPose],
    now: pointer[KinematicPose],
) -> cython.bint:
    """Work out how fast its Transform is moving. Returns False for a teleport."""
    delta: double = engine.delta
    seconds: double = engine.clock_of_frame - last.clock
    if is_same(last.written_origin, node.body.origin):
        if is_same(last.written_turn, node.body.x_axis):
            if seconds == 0:  # What moves it once a frame has had no chance to.
                now.velocity, now.spin, now.passed = last.velocity, last.spin, last.passed
                now.is_by_frames = True
            return True
    move: Path = path_from(node.body, last.written_origin, last.written_turn)
    travel: double = travel_of(node, move.shift, move.angle)
    last_speed: double = travel_of(node, last.velocity, last.spin)
    # The move took a step if a fixed system made it, and otherwise the frames since the last one.
    # The two differ unless frames are as long as steps, and the steadier reading is the right one.
    if seconds > 0:
        now.is_by_frames = fabs(travel / seconds - last_speed) < fabs(travel / delta - last_speed)
    rate: double = 1 / (seconds if now.is_by_frames else delta)
    now.velocity, now.spin = scaled(move.shift, rate), move.angle * rate
    if travel > max(LONGEST_MOVE, 2 * last_speed / rate):
        now.is_by_frames = False
        return False
    # A sudden move passes on no speed, so that a nudge does not fling what lies on the body.
    now.passed = 2 * last_speed / (travel * rate) if travel * rate > 2 * last_speed else 1
    return True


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
    way: Path = path_from(body, last.origin, last.turn)
    share: double = 1
    left: double = travel_of(node, way.shift, way.angle)
    pace: double = travel_of(node, now.velocity, now.spin) * delta
    # Frames bring their moves in uneven lots. It keeps its pace, and up to a step's worth in hand.
    if now.is_by_frames and left > pace:
        share = max(pace, (left - pace) / engine.steps_left) / left
    node.is_trailing = share < 1
    body.velocity = along(body.velocity, now.velocity, now.passed)
    body.spin += now.spin * now.passed
    body.bias = along(scaled(way.shift, share / delta), now.velocity, -now.passed)
    body.spin_bias = way.angle * share / delta - now.spin * now.passed
    move_node(engine, node, last.origin, last.turn)


@cython.cfunc
@cython.exceptval(check=False)
def note_kinematic_pose(
    engine: pointer[Engine], node: pointer[Node], at: cython.Py_ssize_t
) -> cython.void:
    """Complete the body's row, once it has moved. If it trails, characters find it back there."""
    body: pointer[Body] = node.body
    node.written_origin, node.written_turn = body.origin, body.x_axis
    if node.is_trailing:
        turn: Vec = turn_along(address(node.path), 1)
        centre: Vec = along(node.path.centre, node.path.shift, 1)
        move_node(engine, node, minus(centre, turned(body.local_centre, turn)), turn)
    if at < engine.kinematic.count:  # Unless memory has run out.
        now: pointer[KinematicPose] = cast(pointer[KinematicPose], engine.kinematic.items) + at
        now.origin, now.turn = body.origin, body.x_axis
        now.written_origin, now.written_turn = node.written_origin, node.written_turn
