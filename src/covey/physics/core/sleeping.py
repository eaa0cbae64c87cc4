"""Putting bodies to sleep and waking them, by islands.

An island is the dynamic bodies that joints tie together, or whose solid pieces have bounds that
meet. So the trees can find a sleeping island again, and no list of its members is kept.
"""

import cython
from cython import address, cast, double, pointer, sizeof
from cython.cimports.covey.physics.core.chipmunk import Body, Bounds
from cython.cimports.covey.physics.core.layout import (
    DYNAMIC,
    Engine,
    List,
    Node,
    Pair,
    Piece,
    Stillness,
    Tie,
)
from cython.cimports.libc.stdint import uint64_t

if not cython.compiled:
    from .bodies import BodyRow, read_body, row_of
    from .digests import digest_of_pose, digest_of_rest
    from .geometry import along
    from .impact import swept_bounds
    from .index import find_pieces, found_at, list_pieces
    from .kinematic import travel_of
    from .lists import append, node_at, node_of, push_item
    from .nodes import are_solid, can_meet, is_awake, set_active, set_kind
    from .ties import first_tie, next_tie

# An island falls asleep once no point of it has been this fast for this long.
STILL_SPEED = cython.declare(double, 0.5)
STILL_SECONDS = cython.declare(double, 0.5)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def suspect(engine: pointer[Engine], node: pointer[Node]) -> cython.void:
    if node.is_asleep and not node.is_suspect:
        node.is_suspect = True
        append(engine, address(engine.suspects), node)


@cython.cfunc
@cython.exceptval(check=False)
def note_disturbed(engine: pointer[Engine]) -> cython.void:
    """Put into `waking` the sleepers for which something has changed."""
    node: pointer[Node]
    for at in range(engine.nodes.capacity if engine.is_all_disturbed else 0):
        node = node_at(address(engine.nodes), at)
        if node and node.is_asleep:
            node.knows_surroundings = False
            suspect(engine, node)
    for at in range(0 if engine.is_all_disturbed else engine.disturbed.count):
        find_pieces(engine, cast(pointer[Bounds], engine.disturbed.items)[at], False)
        for each in range(engine.found.count):
            node = found_at(engine, each).node
            node.knows_surroundings = False
            suspect(engine, node)
    engine.disturbed.count, engine.is_all_disturbed = 0, False
    for at in range(engine.ties.count):
        tie: pointer[Tie] = cast(pointer[Tie], engine.ties.items) + at
        node = node_of(engine, tie.first)
        if node and node.is_asleep:
            seen: uint64_t = digest_of_pose(node_of(engine, tie.second))
            if seen != tie.seen:
                tie.seen = seen
                suspect(engine, node)
        else:
            tie.seen = 1  # Like no digest, so that the first step asleep compares.
    for at in range(engine.suspects.count):
        node = node_at(address(engine.suspects), at)
        node.is_suspect = False
        if digest_of_rest(engine, node) != node.rest:
            append(engine, address(engine.waking), node)
    engine.suspects.count = 0


@cython.cfunc
@cython.exceptval(check=False)
def note_neighbours(engine: pointer[Engine], node: pointer[Node]) -> cython.void:
    """Put into `waking` the sleepers that are tied to this body, near it, or in its way."""
    for at in range(node.piece_count):
        own: pointer[Piece] = node.pieces + at
        find_pieces(engine, swept_bounds(own, 1) if node.is_stirring else own.bounds, False)
        for each in range(engine.found.count):
            other: pointer[Piece] = found_at(engine, each)
            if other.node.is_asleep and are_solid(own, other) and can_meet(own, other):
                append(engine, address(engine.waking), other.node)
    tie: pointer[Tie] = first_tie(engine, node)
    while tie:
        partner: pointer[Node] = node_of(engine, tie.second)
        if partner and partner.is_asleep:
            append(engine, address(engine.waking), partner)
        tie = next_tie(engine, tie)


@cython.cfunc
@cython.exceptval(check=False)
def note_tied_to_awake(engine: pointer[Engine]) -> cython.void:
    for at in range(engine.ties.count):
        tie: pointer[Tie] = cast(pointer[Tie], engine.ties.items) + at
        node: pointer[Node] = node_of(engine, tie.first)
        other: pointer[Node] = node_of(engine, tie.second)
        if node and other and node.is_asleep and is_awake(other):
            append(engine, address(engine.waking), node)


@cython.cfunc
@cython.exceptval(check=False)
def wake_islands(engine: pointer[Engine]) -> cython.bint:
    """Wake those of the nodes in `waking`. Returns whether there were any."""
    has_woken: cython.bint = False
    while engine.waking.count:
        engine.waking.count -= 1
        node: pointer[Node] = node_at(address(engine.waking), engine.waking.count)
        found: BodyRow = row_of(engine, node)
        if node.is_asleep and found.table:
            has_woken = True
            read_body(engine, node, found, False)
            set_active(engine, node.entity, True)
            note_neighbours(engine, node)
    list_pieces(engine)
    return has_woken


@cython.cfunc
@cython.exceptval(check=False)
def read_stillness(engine: pointer[Engine], rows: List) -> cython.void:
    for at in range(rows.count):
        row: pointer[Stillness] = cast(pointer[Stillness], rows.items) + at
        node: pointer[Node] = node_of(engine, row.entity)
        if node:
            node.still_time = row.seconds


@cython.cfunc
@cython.exceptval(check=False)
def is_still(node: pointer[Node]) -> cython.bint:
    """What drifts freely goes on, however slowly."""
    body: pointer[Body] = node.body
    limit: double = STILL_SPEED if node.is_supported or node.damping > 0 else 1e-5
    return (
        node.can_sleep
        and travel_of(node, along(body.velocity, body.bias, 1), body.spin + body.spin_bias) < limit
    )


@cython.cfunc
@cython.exceptval(check=False)
def root_of(node: pointer[Node]) -> pointer[Node]:
    while node.island != node:
        node.island = node.island.island
        node = node.island
    return node


@cython.cfunc
@cython.exceptval(check=False)
def join(a: pointer[Node], b: pointer[Node]) -> cython.void:
    if not is_awake(a):
        a, b = b, a
    if not is_awake(a):
        return
    root: pointer[Node] = root_of(a)
    if is_awake(b):
        other: pointer[Node] = root_of(b)
        root.is_restless |= other.is_restless
        other.island = root
    else:
        root.is_restless |= b.is_stirring


@cython.cfunc
@cython.exceptval(check=False)
def time_stillness(engine: pointer[Engine]) -> cython.bint:
    """Returns whether any body may fall asleep in this step."""
    node: pointer[Node]
    for at in range(engine.ties.count):
        tie: pointer[Tie] = cast(pointer[Tie], engine.ties.items) + at
        node = node_of(engine, tie.first)
        if node and is_awake(node):
            node.is_supported, node.can_sleep = True, node.can_sleep and not tie.is_driven
    is_any_ready: cython.bint = False
    is_due: cython.bint = engine.step_number % 4 == 0  # Finding the islands takes a while.
    for at in range(engine.stepped.count):
        node = node_at(address(engine.stepped), at)
        if is_awake(node):
            seconds: double = node.still_time + engine.delta if is_still(node) else 0
            node.still_time = min(seconds, STILL_SECONDS)
            node.island, node.is_restless = node, seconds < STILL_SECONDS or not is_due
            is_any_ready |= not node.is_restless
    return is_any_ready


@cython.cfunc
@cython.exceptval(check=False)
def join_islands(engine: pointer[Engine]) -> cython.void:
    for at in range(engine.sorted_pairs.count):
        pair: pointer[Pair] = cast(pointer[Pair], engine.sorted_pairs.items) + at
        if are_solid(pair.first, pair.second):
            join(pair.first.node, pair.second.node)
    for at in range(engine.ties.count):
        tie: pointer[Tie] = cast(pointer[Tie], engine.ties.items) + at
        first: pointer[Node] = node_of(engine, tie.first)
        second: pointer[Node] = node_of(engine, tie.second)
        if first and second:
            join(first, second)


@cython.cfunc
@cython.exceptval(check=False)
def fall_asleep(engine: pointer[Engine]) -> cython.void:
    """It comes after the solver and before anything moves, so the step's contacts stay true."""
    node: pointer[Node]
    is_any_ready: cython.bint = time_stillness(engine)
    if is_any_ready:
        join_islands(engine)
    engine.stillness.count = 0
    for at in range(engine.stepped.count):
        node = node_at(address(engine.stepped), at)
        if not is_awake(node) or node.still_time == 0:
            continue
        if root_of(node).is_restless:
            row: Stillness = Stillness(node.entity, node.still_time)
            push_item(engine, address(engine.stillness), address(row), sizeof(Stillness))
        else:
            node.knows_surroundings = False
            node.rest = digest_of_rest(engine, node)
    for at in range(engine.stepped.count if is_any_ready else 0):
        node = node_at(address(engine.stepped), at)
        if node.rest and not node.is_asleep:  # Only now, as the digests needed all in the trees.
            set_kind(engine, node, DYNAMIC, True)
            node.is_stepped, node.knows_surroundings = False, True
    list_pieces(engine)
