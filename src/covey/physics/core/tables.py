"""The passes over the tables of a query. Only a row whose values differ counts as changed."""

import cython
from cython import address, cast, pointer
from cython.cimports.covey.ecs.core.layout import (
    BLOCK_ROWS,
    BLOCK_SHIFT,
    Columns,
    Matches,
    Rows,
    stamp_row,
)
from cython.cimports.covey.physics.core.layout import CHARACTER, NONE, Engine, Node, Problem, Terms
from cython.cimports.libc.stdint import int64_t, uint32_t, uintptr_t

from covey.physics.bodies import CharacterController, RigidBody
from covey.plugin.native import native_query, term_index
from covey.transform import Transform

if not cython.compiled:
    from .bodies import columns_of, gather_body_tables, match_of
    from .characters import read_character, take_row, walk
    from .columns import CHARACTER_COLUMNS, POSE_COLUMNS, Characters, Poses, gather_columns
    from .lists import append, node_of
    from .nodes import set_active
    from .poses import read_pose


@cython.cfunc
@cython.inline
def note(problems: list, node: pointer[Node], before: Problem, now: Problem) -> cython.int:
    if now != before and now != NONE:
        problems.append((node.entity, now))
    return 0


@cython.cfunc
@cython.inline
def place_row(
    engine: pointer[Engine],
    entity: int64_t,
    poses: pointer[Poses],
    row: cython.Py_ssize_t,
    rescaled: list,
    problems: list,
) -> cython.int:
    node: pointer[Node] = node_of(engine, entity)
    if node:
        before: Problem = node.pose_problem
        if read_pose(engine, node, poses, row):
            rescaled.append(entity)
        note(problems, node, before, node.pose_problem)
    return 0


@cython.cfunc
def follow_changes(
    engine: pointer[Engine], matches: pointer[Matches], since: uint32_t, rescaled, problems: list
) -> cython.int:
    """Take in the rows that have changed since this tick. With a tick of 0, that is all.

    If `rescaled` is None they are of RigidBody, and the step is to read them. Else they are of
    Transform, and the bodies whose scale is new go into the list.
    """
    term: cython.int = engine.body_terms.own if rescaled is None else engine.placed_term
    poses = cython.declare(Poses)
    for number in range(matches.count):
        rows: pointer[Rows] = cast(pointer[Rows], matches.pointers[number * matches.stride])
        columns: pointer[Columns] = columns_of(matches, number, term)
        if rescaled is not None:
            gather_columns(columns, POSE_COLUMNS, address(poses))
        takes_all: cython.bint = since == 0 or columns.blocks == cython.NULL
        for block in range((rows.count + BLOCK_ROWS - 1) >> BLOCK_SHIFT):
            if not takes_all and columns.blocks[block] <= since:
                continue
            for row in range(block << BLOCK_SHIFT, min((block + 1) << BLOCK_SHIFT, rows.count)):
                if not takes_all:  # What the last step wrote, it knows.
                    if columns.changed[row] <= since or columns.changed[row] == engine.read_tick:
                        continue
                if rescaled is None:
                    set_active(engine, rows.entities[row], True)
                else:
                    place_row(engine, rows.entities[row], address(poses), row, rescaled, problems)
    return 0


@cython.cfunc
def place_all(
    engine: pointer[Engine], query, is_thorough: cython.bint, also: set, problems: list
) -> list:
    """Take in the Transforms of a query. Returns the bodies whose scale has changed."""
    at: uintptr_t
    since: uint32_t
    at, since, _, _ = native_query(query)
    matches: pointer[Matches] = cast(pointer[Matches], at)
    if not engine.placed_term:
        engine.placed_term = term_index(query, Transform)
    rescaled = []
    poses = cython.declare(Poses)
    follow_changes(engine, matches, 0 if is_thorough else since, rescaled, problems)
    entity: int64_t
    for entity in sorted(also):
        number = match_of(matches, entity)
        if number >= 0:
            columns: pointer[Columns] = columns_of(matches, number, engine.placed_term)
            gather_columns(columns, POSE_COLUMNS, address(poses))
            row: cython.Py_ssize_t = matches.index.locations[cast(uint32_t, entity)].row
            place_row(engine, entity, address(poses), row, rescaled, problems)
    return rescaled


@cython.cfunc
def follow_body_tables(engine: pointer[Engine], bodies, characters, problems: list) -> cython.int:
    """Begin a step with the queries for RigidBody and for CharacterController."""
    if not engine.character_terms.own:
        engine.body_terms = Terms(term_index(bodies, Transform), term_index(bodies, RigidBody))
        engine.character_terms = Terms(
            term_index(characters, Transform), term_index(characters, CharacterController)
        )
    at: uintptr_t
    since: uint32_t
    tick: uint32_t
    at, since, tick, _ = native_query(bodies)
    gather_body_tables(engine, cast(pointer[Matches], at))
    # The system's own tick also moves on when it fails before it gets here.
    follow_changes(engine, engine.bodies, min(since, engine.read_tick), None, problems)
    engine.read_tick = tick
    return 0


@cython.cfunc
def visit_characters(
    engine: pointer[Engine], query, is_moving: cython.bint, problems: list
) -> cython.int:
    """Read the characters of a query, or move them."""
    at: uintptr_t
    tick: uint32_t
    at, _, tick, _ = native_query(query)
    matches: pointer[Matches] = cast(pointer[Matches], at)
    copy = cython.declare(cython.char[128])
    poses = cython.declare(Poses)
    gathered = cython.declare(Characters)
    characters: pointer[Characters] = address(gathered)
    for number in range(matches.count):
        rows: pointer[Rows] = cast(pointer[Rows], matches.pointers[number * matches.stride])
        transforms: pointer[Columns] = columns_of(matches, number, engine.character_terms.transform)
        own: pointer[Columns] = columns_of(matches, number, engine.character_terms.own)
        gather_columns(transforms, POSE_COLUMNS, address(poses))
        gather_columns(own, CHARACTER_COLUMNS, characters)
        for row in range(rows.count):
            node: pointer[Node] = node_of(engine, rows.entities[row])
            if not node or node.role != CHARACTER:
                continue
            if not is_moving:
                before: Problem = node.value_problem
                read_character(engine, node, characters, row)
                append(engine, address(engine.characters), node)
                note(problems, node, before, node.value_problem)
            elif node.is_stepped:
                take_row(characters, row, copy)
                if walk(engine, node, address(poses), characters, row):
                    stamp_row(transforms, row, tick)
                if take_row(characters, row, copy):
                    stamp_row(own, row, tick)
                note(problems, node, NONE, node.pose_problem)
    return 0
