"""What covey.jit needs to know of the core: offsets, constants and C functions."""

import cython
from cython import address, cast, p_void, size_t, sizeof
from cython.cimports.covey.ecs.core.layout import (
    BLOCK_SHIFT,
    BOOL_RESULT,
    CHANGED_STAMPS,
    DESPAWN,
    ENTITY_RESULT,
    FAILURE_DEPTH,
    FAILURE_VALUES,
    FUEL,
    INSERT,
    INT_RESULT,
    NEXT_CALL,
    NO_RESULT,
    REAL_RESULT,
    REMOVE,
    SPAWN,
    SPLIT_LOOPS,
    Bytes,
    Call,
    Columns,
    Command,
    Index,
    Link,
    Location,
    Log,
    Matches,
    PairWalk,
    Queue,
    Reader,
    Rows,
    Share,
    Slot,
    Ticks,
    Walk,
)
from cython.cimports.libc import math as libm

if not cython.compiled:
    from .job import is_interrupted, take_id, take_ids
    from .matching import (
        begin_pairs,
        begin_share,
        begin_walk,
        count_rows,
        next_pairs,
        next_run,
        seek_entity,
        seek_single,
    )
    from .memory import append_bytes
    from .outbox import append_later
    from .speculation import run_hopefully
    from .splitting import split_loop


@cython.cfunc
def offset(struct: p_void, member: p_void) -> size_t:
    return cast(size_t, member) - cast(size_t, struct)


def layout() -> dict:
    """`Struct.member` gives an offset, `Struct` a size, and a constant its value."""
    rows = cython.declare(Rows)
    columns = cython.declare(Columns)
    matches = cython.declare(Matches)
    index = cython.declare(Index)
    location = cython.declare(Location)
    link = cython.declare(Link)
    walk = cython.declare(Walk)
    pair_walk = cython.declare(PairWalk)
    ticks = cython.declare(Ticks)
    slot = cython.declare(Slot)
    buffer = cython.declare(Bytes)
    queue = cython.declare(Queue)
    reader = cython.declare(Reader)
    command = cython.declare(Command)
    log = cython.declare(Log)
    call = cython.declare(Call)
    share = cython.declare(Share)
    return {
        "BLOCK_SHIFT": BLOCK_SHIFT,
        "CHANGED_STAMPS": CHANGED_STAMPS,
        "FAILURE_DEPTH": FAILURE_DEPTH,
        "FAILURE_VALUES": FAILURE_VALUES,
        "FUEL": FUEL,
        "SPLIT_LOOPS": SPLIT_LOOPS,
        "BOOL_RESULT": BOOL_RESULT,
        "ENTITY_RESULT": ENTITY_RESULT,
        "INT_RESULT": INT_RESULT,
        "NO_RESULT": NO_RESULT,
        "REAL_RESULT": REAL_RESULT,
        "SPAWN": SPAWN,
        "INSERT": INSERT,
        "REMOVE": REMOVE,
        "DESPAWN": DESPAWN,
        "NEXT_CALL": NEXT_CALL,
        "Link": sizeof(Link),
        "Location": sizeof(Location),
        "Walk": sizeof(Walk),
        "PairWalk": sizeof(PairWalk),
        "Command": sizeof(Command),
        "Share": sizeof(Share),
        "Rows.count": offset(address(rows), address(rows.count)),
        "Rows.entities": offset(address(rows), address(rows.entities)),
        "Columns.changed": offset(address(columns), address(columns.changed)),
        "Columns.added": offset(address(columns), address(columns.added)),
        "Columns.blocks": offset(address(columns), address(columns.blocks)),
        "Columns.sparse": offset(address(columns), address(columns.sparse)),
        "Columns.sparse_size": offset(address(columns), address(columns.sparse_size)),
        "Columns.leaves": offset(address(columns), columns.leaves),
        "Matches.pointers": offset(address(matches), address(matches.pointers)),
        "Matches.count": offset(address(matches), address(matches.count)),
        "Matches.of_table": offset(address(matches), address(matches.of_table)),
        "Matches.index": offset(address(matches), address(matches.index)),
        "Index.locations": offset(address(index), address(index.locations)),
        "Index.size": offset(address(index), address(index.size)),
        "Index.links": offset(address(index), address(index.links)),
        "Index.link_count": offset(address(index), address(index.link_count)),
        "Link.parent": offset(address(link), address(link.parent)),
        "Link.first_child": offset(address(link), address(link.first_child)),
        "Link.next": offset(address(link), address(link.next)),
        "Location.generation": offset(address(location), address(location.generation)),
        "Location.table": offset(address(location), address(location.table)),
        "Location.row": offset(address(location), address(location.row)),
        "Walk.match": offset(address(walk), address(walk.match)),
        "Walk.start": offset(address(walk), address(walk.start)),
        "Walk.stop": offset(address(walk), address(walk.stop)),
        "Walk.matches": offset(address(walk), address(walk.matches)),
        "Walk.since": offset(address(walk), address(walk.since)),
        "PairWalk.first": offset(address(pair_walk), address(pair_walk.first)),
        "PairWalk.second": offset(address(pair_walk), address(pair_walk.second)),
        "Ticks.last_run": offset(address(ticks), address(ticks.last_run)),
        "Ticks.this_run": offset(address(ticks), address(ticks.this_run)),
        "Slot.data": offset(address(slot), address(slot.data)),
        "Slot.changed": offset(address(slot), address(slot.changed)),
        "Slot.added": offset(address(slot), address(slot.added)),
        "Bytes.data": offset(address(buffer), address(buffer.data)),
        "Bytes.size": offset(address(buffer), address(buffer.size)),
        "Bytes.capacity": offset(address(buffer), address(buffer.capacity)),
        "Queue.items": offset(address(queue), address(queue.items)),
        "Queue.first": offset(address(queue), address(queue.first)),
        "Reader.queue": offset(address(reader), address(reader.queue)),
        "Reader.next": offset(address(reader), address(reader.next)),
        "Reader.stop": offset(address(reader), address(reader.stop)),
        "Command.kind": offset(address(command), address(command.kind)),
        "Command.bundle": offset(address(command), address(command.bundle)),
        "Command.entity": offset(address(command), address(command.entity)),
        "Log.commands": offset(address(log), address(log.commands)),
        "Share.first_match": offset(address(share), address(share.first_match)),
        "Share.first_row": offset(address(share), address(share.first_row)),
        "Share.last_match": offset(address(share), address(share.last_match)),
        "Share.last_stop": offset(address(share), address(share.last_stop)),
        "Call.outbox": offset(address(call), address(call.outbox)),
        "Call.context": offset(address(call), address(call.context)),
        "Call.deferred": offset(address(call), address(call.deferred)),
        "Call.nesting": offset(address(call), address(call.nesting)),
        "Call.stack_base": offset(address(call), address(call.stack_base)),
        "Call.fuel": offset(address(call), address(call.fuel)),
        "Call.arguments": offset(address(call), address(call.arguments)),
        "Call.ticks": offset(address(call), address(call.ticks)),
        "Call.result": offset(address(call), address(call.result)),
        "Call.result_type": offset(address(call), address(call.result_type)),
        "Call.depth": offset(address(call), address(call.depth)),
        "Call.sites": offset(address(call), call.sites),
        "Call.values": offset(address(call), call.values),
    }


def symbols() -> dict:
    """The addresses of the functions that kernels call. None of them needs the GIL."""
    return {
        "append_later": cast(size_t, append_later),
        "append_bytes": cast(size_t, append_bytes),
        "begin_pairs": cast(size_t, begin_pairs),
        "begin_walk": cast(size_t, begin_walk),
        "count_rows": cast(size_t, count_rows),
        "next_pairs": cast(size_t, next_pairs),
        "next_run": cast(size_t, next_run),
        "begin_share": cast(size_t, begin_share),
        "is_interrupted": cast(size_t, is_interrupted),
        "run_hopefully": cast(size_t, run_hopefully),
        "split_loop": cast(size_t, split_loop),
        "take_id": cast(size_t, take_id),
        "take_ids": cast(size_t, take_ids),
        "seek_entity": cast(size_t, seek_entity),
        "seek_single": cast(size_t, seek_single),
        # Taken from here, these are the very functions that CPython calls.
        "acos": cast(size_t, libm.acos),
        "acosh": cast(size_t, libm.acosh),
        "asin": cast(size_t, libm.asin),
        "asinh": cast(size_t, libm.asinh),
        "atan": cast(size_t, libm.atan),
        "atan2": cast(size_t, libm.atan2),
        "atanh": cast(size_t, libm.atanh),
        "cbrt": cast(size_t, libm.cbrt),
        "cos": cast(size_t, libm.cos),
        "cosh": cast(size_t, libm.cosh),
        "erf": cast(size_t, libm.erf),
        "erfc": cast(size_t, libm.erfc),
        "exp": cast(size_t, libm.exp),
        "exp2": cast(size_t, libm.exp2),
        "expm1": cast(size_t, libm.expm1),
        "fmod": cast(size_t, libm.fmod),
        "frexp": cast(size_t, libm.frexp),
        "ldexp": cast(size_t, libm.ldexp),
        "log": cast(size_t, libm.log),
        "log10": cast(size_t, libm.log10),
        "log1p": cast(size_t, libm.log1p),
        "log2": cast(size_t, libm.log2),
        "pow": cast(size_t, libm.pow),
        "powf": cast(size_t, libm.powf),
        "remainder": cast(size_t, libm.remainder),
        "sin": cast(size_t, libm.sin),
        "sinh": cast(size_t, libm.sinh),
        "tan": cast(size_t, libm.tan),
        "tanh": cast(size_t, libm.tanh),
    }
