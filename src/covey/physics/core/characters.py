"""One step of a CharacterController. It relies on the order of that component's fields."""

import cython
from cython import address, cast, double, p_void, pointer
from cython.cimports.covey.physics.core.chipmunk import Body, Bounds, Vec
from cython.cimports.covey.physics.core.layout import (
    BAD_VELOCITY,
    BAD_WALKER,
    CHARACTER,
    KINEMATIC,
    NONE,
    STATIC,
    Engine,
    Node,
    Path,
    Piece,
    Walker,
)
from cython.cimports.libc.math import cos, fabs, sqrt
from cython.cimports.libc.string import memcmp, memcpy, memset

if not cython.compiled:
    from .columns import Characters, Poses
    from .geometry import (
        along,
        include,
        length_of,
        minus,
        no_bounds,
        scaled,
        turned,
        turned_back,
        vec,
        velocity_at,
    )
    from .impact import goes_anywhere, path_of
    from .index import find_pieces, found_at, sort_found
    from .kinematic import LONGEST_MOVE, travel_of
    from .lists import node_of
    from .nodes import SKIN, hull_of, set_kind
    from .poses import LARGEST, is_sane, write_pose
    from .walking import (
        leave_overlaps,
        move_sideways,
        move_top_down,
        move_upright,
        shove,
        slide,
        steepness,
        stick,
    )

_SIZES = cython.declare(bytes, bytes([4] * 6 + [1] * 4 + [8] + [4] * 7 + [1, 8] + [4] * 5))


@cython.cfunc
@cython.exceptval(check=False)
def take_row(of: pointer[Characters], row: cython.Py_ssize_t, copy: cython.p_char) -> cython.bint:
    """Copy a row into 128 bytes. Returns whether they were different."""
    sizes: cython.p_char = _SIZES
    differs: cython.bint = False
    for leaf in range(cython.sizeof(Characters) // cython.sizeof(p_void)):
        value: cython.p_char = cast(pointer[cython.p_char], of)[leaf] + row * sizes[leaf]
        differs |= memcmp(copy, value, sizes[leaf]) != 0
        memcpy(copy, value, sizes[leaf])
        copy += sizes[leaf]
    return differs


@cython.cfunc
@cython.exceptval(check=False)
def read_character(
    engine: pointer[Engine], node: pointer[Node], of: pointer[Characters], row: cython.Py_ssize_t
) -> cython.void:
    set_kind(engine, node, KINEMATIC, False)
    node.ground, node.value_problem = of.ground[row], NONE
    if not (is_sane(of.velocity_x[row]) and is_sane(of.velocity_y[row])):
        node.value_problem = BAD_VELOCITY
    elif not (
        0 <= of.max_slope[row] <= 1.55
        and 0 <= of.step_height[row] <= LARGEST
        and of.push_force[row] >= 0
        and is_sane(of.gravity_scale[row])
    ):
        node.value_problem = BAD_WALKER
    node.is_stepped = node.value_problem == NONE and not node.is_absent
    # Fast bodies and sleepers go by the move that it means to make.
    velocity: Vec = vec(of.velocity_x[row], of.velocity_y[row])
    if not (of.on_ground[row] or of.is_top_down[row]):
        velocity = along(velocity, engine.gravity, of.gravity_scale[row] * engine.delta)
    velocity = along(velocity, vec(of.ground_velocity_x[row], of.ground_velocity_y[row]), 1)
    is_known: cython.bint = node.is_stepped and is_sane(fabs(velocity.x) + fabs(velocity.y))
    shift: Vec = scaled(velocity, engine.delta) if is_known else vec(0, 0)
    node.path = Path(node.body.centre, node.body.x_axis, shift, 0)
    node.is_stirring, node.shove = goes_anywhere(address(node.path)), vec(0, 0)


@cython.cfunc
@cython.exceptval(check=False)
def look_around(walker: pointer[Walker], reach: double) -> cython.void:
    """Leave in `found` the obstacles within this reach of where it is."""
    engine: pointer[Engine] = walker.engine
    bounds: Bounds = no_bounds()
    for at in range(walker.node.piece_count):
        if not walker.node.pieces[at].is_sensor:
            include(address(bounds), hull_of(walker.node.pieces + at), vec(0, 0), 0)
    walker.feet = bounds.bottom
    bounds.left += walker.shift.x - reach
    bounds.bottom += walker.shift.y - reach
    bounds.right += walker.shift.x + reach
    bounds.top += walker.shift.y + reach
    find_pieces(engine, bounds, True)
    kept: cython.Py_ssize_t = 0
    for each in range(engine.found.count):
        piece: pointer[Piece] = found_at(engine, each)
        if not piece.is_sensor and piece.node.role != CHARACTER:
            cast(pointer[p_void], engine.found.items)[kept] = piece
            kept += 1
    engine.found.count = kept
    sort_found(engine)


@cython.cfunc
@cython.exceptval(check=False)
def foothold_in_world(body: pointer[Body], of: pointer[Characters], row: cython.Py_ssize_t) -> Vec:
    """Rounded as it is stored, so that ground at rest carries it by exactly nothing."""
    at: Vec = along(
        body.origin, turned(vec(of.foothold_x[row], of.foothold_y[row]), body.x_axis), 1
    )
    return vec(cast(cython.float, at.x), cast(cython.float, at.y))


@cython.cfunc
@cython.exceptval(check=False)
def ride(
    walker: pointer[Walker], carrier: pointer[Node], of: pointer[Characters], row: cython.Py_ssize_t
) -> cython.void:
    carried: Vec = vec(0, 0)
    before: Vec = vec(of.foothold_in_world_x[row], of.foothold_in_world_y[row])
    if carrier and not carrier.is_absent:
        carried = minus(foothold_in_world(carrier.body, of, row), before)
    if (carried.x or carried.y) and is_sane(carried.x) and is_sane(carried.y):
        look_around(walker, fabs(carried.x) + fabs(carried.y) + SKIN)
        feet: Vec = vec(walker.node.body.origin.x, walker.feet)
        if length_of(minus(feet, before)) <= LONGEST_MOVE:  # Or it has been teleported off.
            walker.ignored = carrier
            slide(walker, carried)
            walker.ignored = cython.NULL
    velocity: Vec = vec(walker.shift.x / walker.engine.delta, walker.shift.y / walker.engine.delta)
    if carrier and (carrier.is_driven or length_of(carried) > LONGEST_MOVE):
        # A Transform moves in uneven lots, or by a teleport, and neither tells its speed.
        arm: Vec = minus(along(before, carried, 1), carrier.body.centre)
        velocity = velocity_at(arm, carrier.body.velocity, carrier.body.spin)
    of.ground_velocity_x[row], of.ground_velocity_y[row] = velocity.x, velocity.y


@cython.cfunc
@cython.exceptval(check=False)
def give_way(walker: pointer[Walker]) -> cython.void:
    """Get out of the bodies that have moved into it, or through it."""
    way: Vec = walker.node.shove
    if way.x or way.y:
        look_around(walker, length_of(way) + SKIN)
        shove(walker, way)
    look_around(walker, SKIN)
    reach: double = walker.step_height + 1
    for each in range(walker.engine.found.count):
        body: pointer[Node] = found_at(walker.engine, each).node
        if body.kind != STATIC:
            path: Path = path_of(body)
            reach = max(reach, 2 * walker.node.extent + travel_of(body, path.shift, path.angle))
    if walker.engine.found.count:
        look_around(walker, reach + SKIN)
        leave_overlaps(walker, reach)


@cython.cfunc
@cython.exceptval(check=False)
def walk(
    engine: pointer[Engine],
    node: pointer[Node],
    poses: pointer[Poses],
    of: pointer[Characters],
    row: cython.Py_ssize_t,
) -> cython.bint:
    """Returns whether its Transform has changed."""
    state = cython.declare(Walker)
    walker: pointer[Walker] = address(state)
    memset(walker, 0, cython.sizeof(Walker))
    walker.engine, walker.node, walker.is_top_down = engine, node, of.is_top_down[row]
    walker.least_up = cos(of.max_slope[row]) - 1e-6
    walker.step_height, walker.push_force = of.step_height[row], of.push_force[row]
    walker.velocity = vec(of.velocity_x[row], of.velocity_y[row])
    walker.is_dropping = of.drop_left[row] > 0 or of.drop_through[row]
    ride(walker, node_of(engine, of.carrier[row]), of, row)
    if walker.is_top_down:
        motion: Vec = scaled(walker.velocity, engine.delta)
        give_way(walker)
        look_around(walker, fabs(motion.x) + fabs(motion.y) + 1)
        move_top_down(walker, motion)
    else:
        walk_under_gravity(walker, of, row)
    report(walker, of, row)
    node.path.shift = walker.shift
    has_moved: cython.bint = write_pose(engine, node, poses, row, walker.shift, 0)
    # Characters do not stop each other, so the next one can do with the index as it is.
    engine.is_index_stale = False
    return has_moved


@cython.cfunc
@cython.exceptval(check=False)
def walk_under_gravity(
    walker: pointer[Walker], of: pointer[Characters], row: cython.Py_ssize_t
) -> cython.void:
    engine: pointer[Engine] = walker.engine
    was_standing: cython.bint = of.on_ground[row] and of.velocity_y[row] <= 0
    walker.velocity = along(walker.velocity, engine.gravity, of.gravity_scale[row] * engine.delta)
    if of.drop_through[row] and was_standing:
        depth: double = walker.step_height + 1  # Past where a platform would lift it back.
        pull: double = -engine.gravity.y * of.gravity_scale[row]
        sinking: double = max(-of.ground_velocity_y[row], 0) if pull > 0 else 0
        walker.velocity.y -= sinking  # Or a lift that goes down would stay below it.
        of.drop_left[row] = depth + (sinking * sqrt(2 * depth / pull) if sinking else 0)
    walker.is_dropping = of.drop_left[row] > 0
    motion: Vec = along(vec(0, 0), walker.velocity, engine.delta)
    give_way(walker)
    climb: double = fabs(motion.x) * (1 + steepness(walker.least_up))
    look_around(walker, climb + fabs(motion.y) + walker.step_height + 1)
    start: Vec = walker.shift
    move_sideways(walker, motion.x, was_standing)
    move_upright(walker, motion.y)
    if was_standing and motion.y <= 0 and not walker.ground.piece:
        stick(walker, start, of.ground_normal_y[row])
    if walker.ground.piece or motion.y > 0:
        of.drop_left[row] = 0
    else:
        of.drop_left[row] = max(of.drop_left[row] + walker.shift.y - start.y, 0)


@cython.cfunc
@cython.exceptval(check=False)
def report(walker: pointer[Walker], of: pointer[Characters], row: cython.Py_ssize_t) -> cython.void:
    of.velocity_x[row], of.velocity_y[row] = walker.velocity.x, walker.velocity.y
    of.drop_through[row], of.on_ceiling[row] = False, walker.on_ceiling
    of.on_wall[row] = walker.wall_normal.x != 0 or walker.wall_normal.y != 0
    of.wall_normal_x[row], of.wall_normal_y[row] = walker.wall_normal.x, walker.wall_normal.y
    ground: pointer[Piece] = walker.ground.piece
    of.on_ground[row] = ground != cython.NULL
    of.ground[row] = ground.entity if ground else 0
    of.carrier[row] = ground.node.entity if ground else 0
    of.ground_normal_x[row] = walker.ground.gap.normal.x
    of.ground_normal_y[row] = walker.ground.gap.normal.y
    of.air_time[row] = 0 if ground or walker.is_top_down else of.air_time[row] + walker.engine.delta
    if ground:
        body: pointer[Body] = ground.node.body
        under: Vec = vec(walker.node.body.origin.x + walker.shift.x, walker.feet + walker.shift.y)
        under = turned_back(minus(under, body.origin), body.x_axis)
        of.foothold_x[row], of.foothold_y[row] = under.x, under.y
        under = foothold_in_world(body, of, row)
        of.foothold_in_world_x[row], of.foothold_in_world_y[row] = under.x, under.y
