"""Between the columns of RigidBody and the bodies."""

import cython
from cython import address, cast, double, p_float, pointer, sizeof
from cython.cimports.covey.ecs.core.layout import Columns, Location, Matches
from cython.cimports.covey.physics.core.chipmunk import Body
from cython.cimports.covey.physics.core.layout import (
    BAD_FORCE,
    BAD_MASS,
    BAD_SETTING,
    BAD_VELOCITY,
    DYNAMIC,
    KINEMATIC,
    NONE,
    STATIC,
    Engine,
    Node,
    Problem,
)
from cython.cimports.libc.math import INFINITY, fabs
from cython.cimports.libc.stdint import int32_t, int64_t, uint32_t

if not cython.compiled:
    from .columns import BODY_COLUMNS, POSE_COLUMNS, Bodies, Poses, gather_columns
    from .geometry import vec
    from .lists import make_room
    from .nodes import disturb, set_kind
    from .poses import LARGEST, is_sane

BodyTable = cython.struct(
    transforms=pointer[Columns], own=pointer[Columns], poses=Poses, bodies=Bodies
)
BodyRow = cython.struct(table=pointer[BodyTable], at=cython.Py_ssize_t)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def columns_of(matches: pointer[Matches], number: int64_t, term: cython.int) -> pointer[Columns]:
    return cast(pointer[Columns], matches.pointers[number * matches.stride + term])


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def match_of(matches: pointer[Matches], entity: int64_t) -> int32_t:
    """The number of the match that has the entity's table, or -1."""
    place: pointer[Location] = matches.index.locations + cast(uint32_t, entity)
    return matches.of_table[place.table] if place.generation == entity >> 32 else -1


@cython.cfunc
def gather_body_tables(engine: pointer[Engine], matches: pointer[Matches]) -> cython.int:
    """Note where the columns of each table are during this step."""
    engine.bodies = matches
    if not make_room(engine, address(engine.body_tables), matches.count, sizeof(BodyTable)):
        raise MemoryError
    for number in range(matches.count):
        table: pointer[BodyTable] = cast(pointer[BodyTable], engine.body_tables.items) + number
        table.transforms = columns_of(matches, number, engine.body_terms.transform)
        table.own = columns_of(matches, number, engine.body_terms.own)
        gather_columns(table.transforms, POSE_COLUMNS, address(table.poses))
        gather_columns(table.own, BODY_COLUMNS, address(table.bodies))
    return 0


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def row_of(engine: pointer[Engine], node: pointer[Node]) -> BodyRow:
    """Its table is NULL if the entity has lost one of the two components."""
    number: int32_t = match_of(engine.bodies, node.entity)
    if number < 0:
        return BodyRow(cython.NULL, 0)
    row: cython.Py_ssize_t = engine.bodies.index.locations[cast(uint32_t, node.entity)].row
    return BodyRow(cast(pointer[BodyTable], engine.body_tables.items) + number, row)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def store(place: p_float, value: double, noise: double) -> cython.bint:
    """Returns whether that changed it. Without the solver's noise, what rests does not change."""
    before: cython.float = place[0]
    place[0] = 0 if fabs(value) < noise else value
    return place[0] != before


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
def read_body(
    engine: pointer[Engine], node: pointer[Node], found: BodyRow, may_sleep: cython.bint
) -> cython.void:
    """One that its component has asleep stays so for now, unless it has been pushed."""
    bodies: pointer[Bodies] = address(found.table.bodies)
    row: cython.Py_ssize_t = found.at
    kind: cython.int = bodies.kind[row]
    node.value_problem = NONE if kind == STATIC else problem_of(bodies, row)
    can_move: cython.bint = kind != STATIC and node.value_problem == NONE and not node.is_absent
    node.can_sleep = bodies.can_sleep[row] != 0
    if bodies.force_x[row] or bodies.force_y[row] or bodies.torque[row]:
        node.can_sleep = False
    node.rest = bodies.rest[row] if may_sleep and can_move and kind == DYNAMIC else 0
    if not node.can_sleep or bodies.velocity_x[row] or bodies.velocity_y[row] or bodies.spin[row]:
        node.rest = 0
    was_asleep: cython.bint = node.is_asleep
    set_kind(engine, node, kind if can_move or kind == STATIC else KINEMATIC, node.rest != 0)
    if node.is_asleep and not was_asleep:
        disturb(engine, node)
    node.is_stepped = can_move and not node.is_asleep
    node.is_upright, node.is_bullet = bodies.is_upright[row], bodies.is_bullet[row]
    node.mass, node.gravity_scale = bodies.mass[row], bodies.gravity_scale[row]
    node.damping, node.angular_damping = bodies.damping[row], bodies.angular_damping[row]
    node.is_supported = node.is_stirring = node.is_driven = node.is_trailing = False
    node.depth = node.still_time = 0
    if not node.is_stepped:
        return
    body: pointer[Body] = node.body
    body.velocity = vec(bodies.velocity_x[row], bodies.velocity_y[row])
    body.spin = 0 if node.is_upright else bodies.spin[row]
    if node.kind == DYNAMIC:
        body.mass, body.inverse_mass = node.mass, 1.0 / node.mass
        if not node.is_upright:
            body.moment = body.mass * node.unit_moment
            body.inverse_moment = 1 / body.moment
        body.force, body.torque = vec(bodies.force_x[row], bodies.force_y[row]), bodies.torque[row]


@cython.cfunc
@cython.exceptval(check=False)
def write_body(node: pointer[Node], found: BodyRow) -> cython.bint:
    """Returns whether a value differs."""
    bodies: pointer[Bodies] = address(found.table.bodies)
    row: cython.Py_ssize_t = found.at
    differs: cython.bint = bodies.rest[row] != node.rest
    bodies.rest[row] = node.rest
    if node.kind == DYNAMIC:
        differs |= store(bodies.velocity_x + row, node.body.velocity.x, 1e-5)
        differs |= store(bodies.velocity_y + row, node.body.velocity.y, 1e-5)
        differs |= store(bodies.spin + row, node.body.spin, 1e-6)
    elif node.is_stepped and node.is_upright:
        differs |= store(bodies.spin + row, 0, 0)
    if node.value_problem == NONE:
        differs |= store(bodies.force_x + row, 0, 0) | store(bodies.force_y + row, 0, 0)
        differs |= store(bodies.torque + row, 0, 0)
    return differs
