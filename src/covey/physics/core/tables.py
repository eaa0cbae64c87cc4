"""The passes over the tables of a query. Only a row whose values differ counts as changed."""

import cython
from cython import cast, p_void, pointer
from cython.cimports.covey.ecs.core.layout import (
    BLOCK_ROWS,
    BLOCK_SHIFT,
    Columns,
    Matches,
    Rows,
    stamp_row,
)
from cython.cimports.covey.physics.core.layout import (
    NONE,
    READ,
    RIGID,
    WRITE,
    Engine,
    Node,
    Problem,
)
from cython.cimports.libc.stdint import uint32_t, uintptr_t
from cython.cimports.libc.string import memcmp

if not cython.compiled:
    from .characters import Characters, read_character, take_row, walk
    from .columns import Bodies, Poses, move_body, read_body, read_pose, write_body
    from .nodes import node_of


@cython.cfunc
@cython.inline
def note(problems: list, node: pointer[Node], before: Problem, now: Problem) -> cython.int:
    if now != before and now != NONE:
        problems.append((node.entity, now))
    return 0


@cython.cfunc
def place_all(engine: pointer[Engine], query, is_thorough: cython.bint, problems: list) -> list:
    """The query's first term is Transform. Returns the bodies whose scale has changed."""
    at: uintptr_t
    since: uint32_t
    at, since, _, _ = query._native()
    matches: pointer[Matches] = cast(pointer[Matches], at)
    rescaled = []
    for number in range(matches.count):
        match: pointer[p_void] = matches.pointers + number * matches.stride
        rows: pointer[Rows] = cast(pointer[Rows], match[0])
        columns: pointer[Columns] = cast(pointer[Columns], match[1])
        for block in range((rows.count + BLOCK_ROWS - 1) >> BLOCK_SHIFT):
            if not is_thorough and columns.blocks != cython.NULL and columns.blocks[block] <= since:
                continue
            for row in range(block << BLOCK_SHIFT, min((block + 1) << BLOCK_SHIFT, rows.count)):
                node: pointer[Node] = node_of(engine, rows.entities[row])
                if node:
                    before: Problem = node.pose_problem
                    if read_pose(engine, node, cast(pointer[Poses], columns.leaves), row):
                        rescaled.append(node.entity)
                    note(problems, node, before, node.pose_problem)
    return rescaled


@cython.cfunc
def visit(
    engine: pointer[Engine], query, role: cython.int, phase: cython.int, problems: list
) -> cython.int:
    """The query's terms are Transform, and then the component of this role."""
    at: uintptr_t
    tick: uint32_t
    at, _, tick, _ = query._native()
    matches: pointer[Matches] = cast(pointer[Matches], at)
    seen = cython.declare(cython.float[6])
    copy = cython.declare(cython.char[128])
    for number in range(matches.count):
        match: pointer[p_void] = matches.pointers + number * matches.stride
        rows: pointer[Rows] = cast(pointer[Rows], match[0])
        transforms: pointer[Columns] = cast(pointer[Columns], match[1])
        own: pointer[Columns] = cast(pointer[Columns], match[2])
        poses: pointer[Poses] = cast(pointer[Poses], transforms.leaves)
        bodies: pointer[Bodies] = cast(pointer[Bodies], own.leaves)
        characters: pointer[Characters] = cast(pointer[Characters], own.leaves)
        for row in range(rows.count):
            node: pointer[Node] = node_of(engine, rows.entities[row])
            if not node or node.role != role:
                continue
            if phase == READ:
                before: Problem = node.value_problem
                if role == RIGID:
                    read_body(engine, node, bodies, row)
                else:
                    read_character(engine, node, characters, row)
                note(problems, node, before, node.value_problem)
            elif phase == WRITE:
                if write_body(node, bodies, row):
                    stamp_row(own, row, tick)
            elif node.is_stepped:
                seen = node.seen
                if role == RIGID:
                    move_body(engine, node, poses, row)
                else:
                    take_row(characters, row, copy)
                    walk(
                        engine,
                        node,
                        node_of(engine, characters.carrier[row]),
                        poses,
                        characters,
                        row,
                    )
                    if take_row(characters, row, copy):
                        stamp_row(own, row, tick)
                if memcmp(seen, node.seen, cython.sizeof(seen)) != 0:
                    stamp_row(transforms, row, tick)
                note(problems, node, NONE, node.pose_problem)
    return 0
