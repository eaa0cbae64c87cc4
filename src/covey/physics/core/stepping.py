"""The order of a step's parts. It visits the bodies that are awake or edited, and no others."""

import cython
from cython import address, cast, double, pointer
from cython.cimports.covey.ecs.core.layout import stamp_row
from cython.cimports.covey.physics.core.chipmunk import Body, Vec
from cython.cimports.covey.physics.core.layout import (
    DYNAMIC,
    KINEMATIC,
    NONE,
    RIGID,
    STATIC,
    Engine,
    KinematicPose,
    List,
    Node,
    Path,
    Problem,
)
from cython.cimports.libc.math import fabs
from cython.cimports.libc.stdint import uint32_t, uint64_t

if not cython.compiled:
    from .bodies import BodyRow, read_body, row_of, write_body
    from .columns import Bodies
    from .geometry import along, vec
    from .impact import goes_anywhere
    from .index import list_pieces
    from .kinematic import follow_transform, note_kinematic_pose
    from .lists import append, node_at
    from .nodes import move_node, set_active
    from .pairs import find_pairs, sort_pairs
    from .poses import is_sane, write_pose
    from .sleeping import (
        note_disturbed,
        note_neighbours,
        note_tied_to_awake,
        suspect,
        wake_islands,
    )
    from .stopping import stop_fast_bodies
    from .sweeping import note_crossings
    from .tables import note, visit_characters


@cython.cfunc
@cython.exceptval(check=False)
def gather_active(engine: pointer[Engine]) -> cython.void:
    """Fill `stepped`, in the order of the entities' indices."""
    engine.stepped.count = 0
    words: pointer[uint64_t] = cast(pointer[uint64_t], engine.active.items)
    for at in range(engine.active.capacity):
        word: uint64_t = words[at]
        index: cython.Py_ssize_t = 64 * at
        while word:
            if word & 1:
                node: pointer[Node] = cython.NULL
                if index < engine.nodes.capacity:
                    node = node_at(address(engine.nodes), index)
                if node and node.role == RIGID and row_of(engine, node).table:
                    append(engine, address(engine.stepped), node)
                else:
                    set_active(engine, index, False)
            word, index = word >> 1, index + 1


@cython.cfunc
def read_bodies(engine: pointer[Engine], characters, problems: list) -> cython.int:
    gather_active(engine)
    for at in range(engine.stepped.count):
        node: pointer[Node] = node_at(address(engine.stepped), at)
        before: Problem = node.value_problem
        read_body(engine, node, row_of(engine, node), True)
        suspect(engine, node)
        note(problems, node, before, node.value_problem)
    engine.characters.count = 0
    visit_characters(engine, characters, False, problems)
    list_pieces(engine)
    return 0


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def plan_path(engine: pointer[Engine], node: pointer[Node]) -> cython.void:
    body: pointer[Body] = node.body
    shift: Vec = along(vec(0, 0), along(body.velocity, body.bias, 1), engine.delta)
    angle: double = (body.spin + body.spin_bias) * engine.delta
    # The solver's noise would keep what rests changing for ever.
    is_noise: cython.bint = fabs(shift.x) + fabs(shift.y) < 1e-5 and fabs(angle) < 1e-6
    is_fit: cython.bint = is_sane(shift.x) and is_sane(shift.y) and is_sane(angle)
    if (is_noise and node.kind == DYNAMIC) or not is_fit:  # The next step reports the latter.
        shift, angle = vec(0, 0), 0
    node.path = Path(body.centre, body.x_axis, shift, angle)


@cython.cfunc
@cython.exceptval(check=False)
def drive_kinematic_bodies(engine: pointer[Engine], earlier: List) -> cython.void:
    last: pointer[KinematicPose] = cast(pointer[KinematicPose], earlier.items)
    end: pointer[KinematicPose] = last + earlier.count
    engine.kinematic.count, engine.has_kinematic = 0, False
    for at in range(engine.stepped.count):
        node: pointer[Node] = node_at(address(engine.stepped), at)
        if node.kind != KINEMATIC:
            continue
        engine.has_kinematic = True
        if node.is_stepped:
            while last < end and cast(uint32_t, last.entity) < cast(uint32_t, node.entity):
                last += 1
            is_known: cython.bint = last < end and last.entity == node.entity
            follow_transform(engine, node, last if is_known else cython.NULL)
            plan_path(engine, node)
            node.is_stirring = goes_anywhere(address(node.path))


@cython.cfunc
@cython.exceptval(check=False)
def note_stirred(engine: pointer[Engine], nodes: pointer[List]) -> cython.void:
    for at in range(nodes.count if engine.sleeper_count else 0):
        if node_at(nodes, at).is_stirring:
            note_neighbours(engine, node_at(nodes, at))


@cython.cfunc
@cython.exceptval(check=False)
def wake_and_pair(engine: pointer[Engine], kinematic: List) -> cython.void:
    """Leave the step's pairs in `sorted_pairs`, with every sleeper awake that has to be."""
    note_disturbed(engine)
    drive_kinematic_bodies(engine, kinematic)
    note_stirred(engine, address(engine.stepped))
    note_stirred(engine, address(engine.characters))
    note_tied_to_awake(engine)
    has_woken: cython.bint = wake_islands(engine)
    find_pairs(engine)
    if wake_islands(engine):  # Whole islands have woken, so these pairs can wake no more.
        has_woken = True
        find_pairs(engine)
    if has_woken:
        gather_active(engine)
    sort_pairs(engine)


@cython.cfunc
@cython.exceptval(check=False)
def move_body(engine: pointer[Engine], node: pointer[Node], tick: uint32_t) -> cython.void:
    found: BodyRow = row_of(engine, node)
    shift: Vec = node.path.shift
    angle: double = node.path.angle
    if node.is_driven:  # Its Transform has all of the move but that by its own velocity.
        move_node(engine, node, node.written_origin, node.written_turn)
        bodies: pointer[Bodies] = address(found.table.bodies)
        shift = vec(bodies.velocity_x[found.at], bodies.velocity_y[found.at])
        shift = along(vec(0, 0), shift, engine.delta)
        angle = 0 if node.is_upright else bodies.spin[found.at] * engine.delta
    if write_pose(engine, node, address(found.table.poses), found.at, shift, angle):
        stamp_row(found.table.transforms, found.at, tick)


@cython.cfunc
def move_all(engine: pointer[Engine], characters, tick: uint32_t, problems: list) -> cython.int:
    """Characters move among the bodies' new places, and may push them."""
    node: pointer[Node]
    for at in range(engine.stepped.count):
        node = node_at(address(engine.stepped), at)
        if node.is_stepped and node.kind == DYNAMIC:
            plan_path(engine, node)
    stop_fast_bodies(engine)
    kinematic_count: cython.Py_ssize_t = 0
    for at in range(engine.stepped.count):
        node = node_at(address(engine.stepped), at)
        if node.is_stepped:
            move_body(engine, node, tick)
            note(problems, node, NONE, node.pose_problem)
            if node.kind == KINEMATIC:
                note_kinematic_pose(engine, node, kinematic_count)
                kinematic_count += 1
    visit_characters(engine, characters, True, problems)
    engine.is_index_stale = True
    note_crossings(engine)
    for at in range(engine.stepped.count):
        node = node_at(address(engine.stepped), at)
        if node.is_trailing:
            move_node(engine, node, node.written_origin, node.written_turn)
        found: BodyRow = row_of(engine, node)
        if write_body(node, found):
            stamp_row(found.table.own, found.at, tick)
        if node.is_asleep or node.kind == STATIC:
            set_active(engine, node.entity, False)
    return 0
