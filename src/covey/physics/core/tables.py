"""The passes over the tables of a query. Only a row whose values differ counts as changed."""

import cython
from cython import address, cast, p_void, pointer
from cython.cimports.covey.ecs.core.layout import (
    BLOCK_ROWS,
    BLOCK_SHIFT,
    Columns,
    Matches,
    Rows,
    stamp_row,
)
from cython.cimports.covey.physics.core.layout import CHARACTER, NONE, Engine, Node, Problem
from cython.cimports.libc.stdint import int64_t, uint32_t, uintptr_t

if not cython.compiled:
    from .bodies import match_of
    from .characters import Characters, read_character, take_row, walk
    from .lists import append, node_of
    from .nodes import set_active
    from .poses import Poses, read_pose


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
    transforms: pointer[Columns],
    row: cython.Py_ssize_t,
    rescaled: list,
    problems: list,
) -> cython.int:
    node: pointer[Node] = node_of(engine, entity)
    if node:
        before: Problem = node.pose_problem
        if read_pose(engine, node, cast(pointer[Poses], transforms.leaves), row):
            rescaled.append(entity)
        note(problems, node, before, node.pose_problem)
    return 0


@cython.cfunc
def follow_changes(
    engine: pointer[Engine], matches: pointer[Matches], since: uint32_t, rescaled, problems: list
) -> cython.int:
    """Take in the rows that have changed since this tick. With a tick of 0, that is all.

    If `rescaled` is None they are of RigidBody, the second term, and the step is to read them. Else
    they are of Transform, the first, and the bodies whose scale is new go into the list.
    """
    for number in range(matches.count):
        match: pointer[p_void] = matches.pointers + number * matches.stride
        rows: pointer[Rows] = cast(pointer[Rows], match[0])
        columns: pointer[Columns] = cast(pointer[Columns], match[2 if rescaled is None else 1])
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
                    place_row(engine, rows.entities[row], columns, row, rescaled, problems)
    return 0


@cython.cfunc
def place_all(
    engine: pointer[Engine], query, is_thorough: cython.bint, also: set, problems: list
) -> list:
    """The query's first term is Transform. Returns the bodies whose scale has changed."""
    at: uintptr_t
    since: uint32_t
    at, since, _, _ = query._native()
    matches: pointer[Matches] = cast(pointer[Matches], at)
    rescaled = []
    follow_changes(engine, matches, 0 if is_thorough else since, rescaled, problems)
    entity: int64_t
    for entity in sorted(also):
        match: pointer[p_void] = match_of(matches, entity)
        if match:
            row: cython.Py_ssize_t = matches.index.locations[cast(uint32_t, entity)].row
            place_row(engine, entity, cast(pointer[Columns], match[1]), row, rescaled, problems)
    return rescaled


@cython.cfunc
def visit_characters(
    engine: pointer[Engine], query, is_moving: cython.bint, problems: list
) -> cython.int:
    """Read them, or move them. The query's terms are Transform and CharacterController."""
    at: uintptr_t
    tick: uint32_t
    at, _, tick, _ = query._native()
    matches: pointer[Matches] = cast(pointer[Matches], at)
    copy = cython.declare(cython.char[128])
    for number in range(matches.count):
        match: pointer[p_void] = matches.pointers + number * matches.stride
        rows: pointer[Rows] = cast(pointer[Rows], match[0])
        transforms: pointer[Columns] = cast(pointer[Columns], match[1])
        own: pointer[Columns] = cast(pointer[Columns], match[2])
        characters: pointer[Characters] = cast(pointer[Characters], own.leaves)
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
                if walk(engine, node, cast(pointer[Poses], transforms.leaves), characters, row):
                    stamp_row(transforms, row, tick)
                if take_row(characters, row, copy):
                    stamp_row(own, row, tick)
                note(problems, node, NONE, node.pose_problem)
    return 0
