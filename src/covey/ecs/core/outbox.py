"""Events and commands from one share of a split loop, which are delivered in the rows' order."""

import cython
from cython import NULL, cast, p_char, pointer, sizeof
from cython.cimports.covey.ecs.core.layout import Bytes, Call, Outbox, Parcel
from cython.cimports.libc.stdint import int64_t
from cython.cimports.libc.string import memcpy

if not cython.compiled:
    from .cells import free_packed_cells
    from .command_log import CommandLog
    from .events import EventQueue, EventWriter
    from .memory import append_bytes
    from .runner import Argument, Runner


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def append_later(outbox: pointer[Outbox], target: pointer[Bytes], size: int64_t) -> p_char:
    """As `append_bytes`. What goes to one target in a row is one parcel."""
    parcels: pointer[Bytes] = cython.address(outbox.parcels)
    if parcels.size == 0 or cast(pointer[Parcel], parcels.data + outbox.last).target != target:
        start: int64_t = (parcels.size + 7) // 8 * 8
        if append_bytes(parcels, start + sizeof(Parcel) - parcels.size) == NULL:
            return NULL
        outbox.last = start
        cast(pointer[Parcel], parcels.data + start)[0] = Parcel(target, 0)
    place: p_char = append_bytes(parcels, size)
    if place != NULL:
        cast(pointer[Parcel], parcels.data + outbox.last).size += size
    return place


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def deliver(parcels: pointer[Bytes]) -> cython.bint:
    """False when memory has run out."""
    at: int64_t = 0
    while at < parcels.size:
        parcel: pointer[Parcel] = cast(pointer[Parcel], parcels.data + at)
        if parcel.size:
            place: p_char = append_bytes(parcel.target, parcel.size)
            if place == NULL:
                return False
            memcpy(place, parcel + 1, parcel.size)
        parcel.target = NULL
        at += sizeof(Parcel) + (parcel.size + 7) // 8 * 8
    return True


@cython.cfunc
@cython.with_gil
@cython.exceptval(check=False)
def discard(call: pointer[Call], parcels: pointer[Bytes]) -> cython.void:
    """Free the cells in the parcels that have not been delivered."""
    at: int64_t = 0
    while at < parcels.size:
        parcel: pointer[Parcel] = cast(pointer[Parcel], parcels.data + at)
        for argument in cast(Runner, call.runner).arguments:
            value = cast(Argument, argument).value
            if isinstance(argument, CommandLog):
                log: CommandLog = argument
                if parcel.target == cython.address(log.log.commands):
                    log.free_cells(cast(p_char, parcel + 1), parcel.size)
            elif isinstance(value, EventWriter):
                queue: EventQueue = cast(EventWriter, value).queue
                if parcel.target == cython.address(queue.queue.items):
                    count: int64_t = parcel.size // queue.queue.item_size
                    free_packed_cells(queue.schema, cast(p_char, parcel + 1), count)
        at += sizeof(Parcel) + (parcel.size + 7) // 8 * 8
