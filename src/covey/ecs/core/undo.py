"""Taking back what threads wrote beyond the row at which a split loop failed.

One thread would never have come to those rows. So in a loop that may fail, a share backs up what it
is about to write, until all the shares before it have finished.
"""

import cython
from cython import NULL, address, cast, p_char, pointer, sizeof
from cython.cimports.covey.ecs.core.jobs import Backup, PoolState, ShareRun, Split
from cython.cimports.covey.ecs.core.layout import (
    CHANGED_STAMPS,
    Bytes,
    Call,
    Columns,
    Matches,
    Rows,
    Share,
    Walk,
    Written,
)
from cython.cimports.covey.ecs.core.threads import atomic_exchange, atomic_load, yield_thread
from cython.cimports.libc.stdint import int64_t
from cython.cimports.libc.stdlib import free
from cython.cimports.libc.string import memcpy

if not cython.compiled:
    from .entities import row_in
    from .matching import begin_share, next_run
    from .memory import append_bytes


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def is_certain(call: pointer[Call]) -> cython.bint:
    """Whether every row before this thread's share is known to have run without a failure."""
    run: pointer[ShareRun] = cast(pointer[ShareRun], call.outbox)
    return run == NULL or atomic_load(address(run.split.settled)) == run.number


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def is_in_vain(call: pointer[Call]) -> cython.bint:
    """Whether a share before this thread's has failed."""
    run: pointer[ShareRun] = cast(pointer[ShareRun], call.outbox)
    return run != NULL and atomic_load(address(run.split.first_failed)) < run.number


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def may_go_on(
    call: pointer[Call], matches: pointer[Matches], rows: pointer[Share], written: pointer[Written]
) -> cython.bint:
    """Make it safe to run a loop over these rows. False if there is no use in running it."""
    while not is_certain(call):
        if is_in_vain(call):
            return False
        log: pointer[Bytes] = address(cast(pointer[ShareRun], call.outbox).undo)
        if back_up(call, matches, rows, written, log, True):
            break
        yield_thread()  # With no memory to spare, it waits until it needs none.
    return True


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def back_up(
    call: pointer[Call],
    matches: pointer[Matches],
    rows: pointer[Share],
    written: pointer[Written],
    log: pointer[Bytes],
    may_grow: cython.bint,
) -> cython.bint:
    """Only of the rows that pass the filter, since another system may be writing to the rest."""
    walk = cython.declare(Walk)
    row: int64_t
    begin_share(address(walk), matches, call.ticks.last_run, rows)
    while next_run(address(walk)):
        each: pointer[Written] = written
        while each.size:
            columns: pointer[Columns] = cast(pointer[Columns], walk.match[1 + each.slot])
            if columns != NULL and columns.rows == walk.match[0]:
                if not keep_rows(log, may_grow, columns, each, walk.start, walk.stop - walk.start):
                    return False
            elif columns != NULL and columns.sparse != NULL:
                for row in range(walk.start, walk.stop):
                    entity: int64_t = cast(pointer[Rows], walk.match[0]).entities[row]
                    own: int64_t = row_in(columns, entity, row)
                    if own >= 0 and not keep_rows(log, may_grow, columns, each, own, 1):
                        return False
            each += 1
    return True


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def keep_rows(
    log: pointer[Bytes],
    may_grow: cython.bint,
    columns: pointer[Columns],
    written: pointer[Written],
    first: int64_t,
    count: int64_t,
) -> cython.bint:
    is_stamps: cython.bint = written.leaf == CHANGED_STAMPS
    column: p_char = cast(p_char, columns.changed) if is_stamps else columns.leaves[written.leaf]
    backup: Backup = Backup(column + first * written.size, count * written.size)
    padded: int64_t = (backup.size + 7) // 8 * 8
    if not may_grow and log.size + padded + cast(int64_t, sizeof(Backup)) > log.capacity:
        return False
    copy: p_char = append_bytes(log, padded + sizeof(Backup))
    if copy != NULL:
        memcpy(copy, backup.place, backup.size)
        cast(pointer[Backup], copy + padded)[0] = backup
    return copy != NULL


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def take_back(log: pointer[Bytes]) -> cython.void:
    """The newest goes first, since fused loops may have written to one place in turn."""
    while log.size:
        log.size -= sizeof(Backup)
        backup: Backup = cast(pointer[Backup], log.data + log.size)[0]
        log.size -= (backup.size + 7) // 8 * 8
        memcpy(backup.place, log.data + log.size, backup.size)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def settle(pool: pointer[PoolState], split: pointer[Split]) -> cython.void:
    """With the lock held, after a share has finished: drop the logs that are no longer needed."""
    settled: int64_t = split.settled
    while settled < split.first_failed and split.is_finished[settled]:
        recycle_log(pool, split.undo + settled)
        settled += 1
    atomic_exchange(address(split.settled), settled)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def spare_log(pool: pointer[PoolState]) -> Bytes:
    """With the lock held. New memory would cost a page fault for each page."""
    if pool.spare_count == 0:
        return Bytes(NULL, 0, 0)
    pool.spare_count -= 1
    return pool.spare_logs[pool.spare_count]


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def recycle_log(pool: pointer[PoolState], log: pointer[Bytes]) -> cython.void:
    """With the lock held."""
    if log.data != NULL and pool.spare_count < 2 * pool.size:
        pool.spare_logs[pool.spare_count] = Bytes(log.data, 0, log.capacity)
        pool.spare_count += 1
    else:
        free(log.data)
