"""Sharing one loop among threads. The compiler has shown that its rows are independent."""

import cython
from cython import NULL, address, cast, p_void, pointer
from cython.cimports.covey.ecs.core.jobs import (
    MOST_SHARES,
    Job,
    PoolState,
    ShareRun,
    Split,
    SplitLoop,
)
from cython.cimports.covey.ecs.core.layout import (
    Body,
    Bytes,
    Call,
    Matches,
    Outbox,
    Rows,
    Share,
    Written,
)
from cython.cimports.covey.ecs.core.threads import (
    atomic_add,
    atomic_exchange,
    atomic_load,
    now,
    own_thread_number,
    yield_thread,
)
from cython.cimports.libc.stdint import INT64_MAX, int32_t, int64_t
from cython.cimports.libc.stdlib import free

if not cython.compiled:
    from .fusion import hold_loop
    from .job import look_for_signals
    from .outbox import deliver, discard
    from .thread_pool import announce, lock, record_span, unlock
    from .undo import is_certain, may_go_on, settle, spare_log, take_back

# A loop that takes less is over before a sleeping thread can help. One that has not been timed
# is split if it has so many rows.
WORTH_SPLITTING = cython.declare(int64_t, 150_000)
UNTIMED_ROWS = cython.declare(int64_t, 1024)
SHARE_NANOSECONDS = cython.declare(int64_t, 30_000)
BACKUP_ROWS = cython.declare(int64_t, 1024)  # They are still in cache when the loop comes to them.


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def rows_in(matches: pointer[Matches], match: int64_t) -> int64_t:
    return cast(pointer[Rows], matches.pointers[match * matches.stride]).count


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def cut(
    split: pointer[Split], matches: pointer[Matches], rows: int64_t, shares: int64_t, step: int64_t
) -> cython.void:
    """Within a table, it cuts at multiples of `step`."""
    size: int64_t = (rows + shares - 1) // shares
    if size > 64:  # Two threads should not write to one cache line.
        step = max(step, 64)
    match: int64_t = 0
    row: int64_t = 0
    split.count = 0
    while rows > 0:
        share: pointer[Share] = split.shares + split.count
        share.first_match, share.first_row = match, row
        row += min(size, rows)
        while row > rows_in(matches, match):
            row -= rows_in(matches, match)
            match += 1
        stop: int64_t = min((row + step - 1) // step * step, rows_in(matches, match))
        rows -= size + stop - row
        row = stop
        share.last_match, share.last_stop = match, row
        split.is_finished[split.count] = False
        split.count += 1


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def run_share(pool: pointer[PoolState], own: pointer[Split], thread: int32_t) -> cython.bint:
    """Run the next share of this loop, or with NULL of any loop. False if there is none."""
    lock(pool)
    split: pointer[Split] = own if own != NULL else pool.splits
    while own == NULL and split != NULL and split.next >= min(split.count, split.first_failed):
        split = split.older
    if split == NULL or split.next >= min(split.count, split.first_failed):
        unlock(pool)
        return False
    number: int32_t = split.next
    split.next += 1
    atomic_add(address(split.running), 1)
    run: ShareRun = ShareRun(Outbox(Bytes(NULL, 0, 0), 0), split, number, spare_log(pool))
    unlock(pool)
    call: Call = split.call[0]
    call.outbox = address(run.outbox)
    start: int64_t = now()
    failed: cython.int = split.body(address(call), split.captured, split.shares + number)
    end: int64_t = now()
    split.parcels[number], split.undo[number], call.outbox = run.outbox.parcels, run.undo, NULL
    if pool.is_profiling and own == NULL:
        record_span(cast(pointer[Job], call.job), thread, True, start, end)
    lock(pool)
    split.spent += end - start
    # Shares start in order, so the failure that counts is the one that one thread would have met.
    if failed and number < split.first_failed:
        atomic_exchange(address(split.first_failed), number)
        split.failure = call
    split.is_finished[number] = True
    settle(pool, split)
    unlock(pool)
    atomic_add(address(split.running), -1)
    return True


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def split_loop(
    call: pointer[Call],
    body: Body,
    captured: p_void,
    matches: pointer[Matches],
    number: int64_t,
    written: pointer[Written],
    may_fail: int64_t,
) -> cython.int:
    """What a kernel calls for a loop whose rows are independent."""
    job: pointer[Job] = cast(pointer[Job], call.job)
    loop: SplitLoop = SplitLoop(body, captured, matches, written, may_fail != 0)
    if job != NULL and job.fusion != NULL and matches == job.swept:
        return hold_loop(job.fusion, call, loop)
    if may_fail and written.size:
        return share_out(call, run_with_backups, address(loop), matches, call.costs + number, 1)
    return share_out(call, body, captured, matches, call.costs + number, 1)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def next_rows(
    matches: pointer[Matches], rest: pointer[Share], most: int64_t, rows: pointer[Share]
) -> cython.bint:
    """Move up to so many rows of one match from the front of `rest` to `rows`. False if none."""
    while rest.first_match <= rest.last_match:
        stop: int64_t = rows_in(matches, rest.first_match)
        if rest.first_match == rest.last_match:
            stop = min(stop, rest.last_stop)
        if rest.first_row < stop:
            stop = min(stop, rest.first_row + most)
            rows[0] = Share(rest.first_match, rest.first_row, rest.first_match, stop)
            rest.first_row = stop
            return True
        rest.first_match, rest.first_row = rest.first_match + 1, 0
    return False


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def run_with_backups(call: pointer[Call], captured: p_void, share: pointer[Share]) -> cython.int:
    """A Body, for a loop that may fail."""
    loop: pointer[SplitLoop] = cast(pointer[SplitLoop], captured)
    rest: Share = share[0]
    rows = cython.declare(Share)
    while not is_certain(call):
        if not next_rows(loop.matches, address(rest), BACKUP_ROWS, address(rows)):
            return 0
        if not may_go_on(call, loop.matches, address(rows), loop.written):
            return 0
        if loop.body(call, loop.captured, address(rows)):
            return 1
    return loop.body(call, loop.captured, address(rest))


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def share_out(
    call: pointer[Call],
    body: Body,
    captured: p_void,
    matches: pointer[Matches],
    last_cost: pointer[int64_t],
    step: int64_t,
) -> cython.int:
    """Run a loop over all its rows, on several threads if it took long enough the last time."""
    job: pointer[Job] = cast(pointer[Job], call.job)
    whole: Share = Share(0, 0, matches.count - 1, INT64_MAX)
    if job == NULL or job.graph.pool.size == 1 or matches.count == 0:
        return body(call, captured, address(whole))
    pool: pointer[PoolState] = job.graph.pool
    cost: int64_t = last_cost[0]
    rows: int64_t = 0
    match: int64_t
    if cost == 0 or cost >= WORTH_SPLITTING:
        for match in range(matches.count):
            rows += rows_in(matches, match)
    if rows < (UNTIMED_ROWS if cost == 0 else 2):
        start: int64_t = now()
        failed: cython.int = body(call, captured, address(whole))
        last_cost[0] = max(1, now() - start)
        return failed
    split = cython.declare(Split)
    shares: int64_t = min(16 * pool.size, MOST_SHARES)
    shares = min(shares, cost // SHARE_NANOSECONDS) if cost else shares
    cut(address(split), matches, rows, shares, step)
    split.body, split.captured, split.call = body, captured, call
    split.next = split.running = split.spent = split.settled = 0
    split.first_failed = split.count
    lock(pool)
    split.older, pool.splits = pool.splits, address(split)
    announce(pool, split.count - 1, False)
    unlock(pool)
    while run_share(pool, address(split), job.thread):
        pass
    lock(pool)
    link: pointer[pointer[Split]] = address(pool.splits)
    while link[0] != address(split):
        link = address(link[0].older)
    link[0] = split.older
    unlock(pool)
    while atomic_load(address(split.running)):
        yield_thread()
        if own_thread_number == 0:
            look_for_signals(job.graph)
    if split.first_failed < split.count:
        call[0] = split.failure
    last_cost[0] = max(1, split.spent)
    number: int32_t
    for number in range(split.settled, split.next):
        if number > split.first_failed:
            take_back(split.undo + number)
        free(split.undo[number].data)
    for number in range(split.next):
        if number <= split.first_failed and not deliver(split.parcels + number):
            call.lacks_memory = True
        if number > split.first_failed or call.lacks_memory:
            discard(call, split.parcels + number)
        free(split.parcels[number].data)
    return split.first_failed < split.count or call.lacks_memory
