"""Finding what has changed. It is gone through twice: to mark it, and then to settle it."""

import cython
from cython import address, cast, pointer, size_t
from cython.cimports.covey.ecs.core.layout import Call, Location, Matches, Reader, Rows, Walk
from cython.cimports.covey.transform.core.sweep import PLACED, BeginWalk, NextRun, Sweep
from cython.cimports.libc.stdint import int32_t, int64_t

if not cython.compiled:
    from .placing import FIRST_REMOVED, PARAMETER_COUNT, is_covered, place, place_roots
    from .trees import is_linked, settle

begin_walk = cython.declare(BeginWalk)
next_run = cython.declare(NextRun)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def visit(sweep: pointer[Sweep], node: int32_t, is_marking: cython.bint) -> cython.void:
    if not is_linked(sweep, node):
        if is_marking:
            place(sweep, node, 0)
    elif is_marking:
        sweep.links[node].mark = sweep.dirty
        sweep.has_dirty = True
    elif sweep.links[node].mark == sweep.dirty:
        settle(sweep, node)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def visit_query(
    sweep: pointer[Sweep], call: pointer[Call], parameter: cython.int, is_marking: cython.bint
) -> cython.void:
    walk = cython.declare(Walk)
    places_roots: cython.bint = is_marking and parameter != FIRST_REMOVED - 1
    begin_walk(address(walk), cast(pointer[Matches], call.arguments[parameter]), sweep.since)
    while next_run(address(walk)):
        if is_covered(parameter, address(walk)):
            continue
        entities: pointer[int64_t] = cast(pointer[Rows], walk.match[0]).entities
        row: int64_t = walk.start
        while row < walk.stop:
            end: int64_t = walk.stop if places_roots and sweep.index.link_count == 0 else row
            while (
                places_roots
                and end < walk.stop
                and not is_linked(sweep, cast(int32_t, entities[end]))
            ):
                end += 1
            if end > row:
                place_roots(walk.match, row, end, sweep.tick)
            if end < walk.stop:
                visit(sweep, cast(int32_t, entities[end]), is_marking)
            row = end + 1


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def visit_removed(
    sweep: pointer[Sweep], reader: pointer[Reader], is_marking: cython.bint
) -> cython.void:
    entities: pointer[int64_t] = cast(pointer[int64_t], reader.queue.items.data)
    number: int64_t
    for number in range(reader.next, reader.stop):
        entity: int64_t = entities[number - reader.queue.first]
        location: pointer[Location] = sweep.index.locations + cast(int32_t, entity)
        if location.table != 0 and location.generation == entity >> 32:
            visit(sweep, cast(int32_t, entity), is_marking)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def visit_changes(
    sweep: pointer[Sweep], call: pointer[Call], is_marking: cython.bint
) -> cython.void:
    parameter: cython.int
    for parameter in range(FIRST_REMOVED, PARAMETER_COUNT):
        reader: pointer[Reader] = cast(pointer[Reader], call.arguments[parameter])
        if reader.next < reader.queue.first:  # Removals expired unread, so anything may be wrong.
            visit_query(sweep, call, PLACED, is_marking)
            return
    for parameter in range(PLACED + 1, FIRST_REMOVED):
        visit_query(sweep, call, parameter, is_marking)
    for parameter in range(FIRST_REMOVED, PARAMETER_COUNT):
        visit_removed(sweep, cast(pointer[Reader], call.arguments[parameter]), is_marking)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def propagate(call: pointer[Call]) -> cython.int:
    sweep = cython.declare(Sweep)
    sweep.placed = cast(pointer[Matches], call.arguments[PLACED])
    sweep.index = sweep.placed.index
    sweep.links = sweep.index.links
    sweep.since, sweep.tick = call.ticks.last_run, call.ticks.this_run
    sweep.dirty = sweep.index.last_mark + 1
    sweep.settled = sweep.dirty + 1
    sweep.has_dirty = False
    visit_changes(address(sweep), call, True)
    if sweep.has_dirty:
        sweep.index.last_mark = sweep.settled + sweep.index.link_count
        visit_changes(address(sweep), call, False)
    return 0


def link_kernel(begin: size_t, advance: size_t) -> int:
    """Take the core's `begin_walk` and `next_run`, and return the address of the kernel."""
    global begin_walk, next_run
    begin_walk = cast(BeginWalk, begin)
    next_run = cast(NextRun, advance)
    return cast(size_t, propagate)
