"""Running the loops of neighbouring kernels block by block, while the rows are in cache.

schedule/fusion.py has shown that the result is the same. Each kernel runs up to its loop, and
starts the next from there, so that all their stack frames last until the loops have run.
"""

import cython
from cython import NULL, address, cast, p_void, pointer, sizeof
from cython.cimports.covey.ecs.core.jobs import MOST_FUSED, Fusion, HeldLoop, Job, SplitLoop
from cython.cimports.covey.ecs.core.layout import BLOCK_ROWS, Call, Matches, Share
from cython.cimports.covey.ecs.core.threads import atomic_exchange, atomic_load, now
from cython.cimports.libc.stdint import INT64_MAX, UINT32_MAX, int32_t, int64_t
from cython.cimports.libc.stdlib import free

if not cython.compiled:
    from .executor import Task
    from .job import begin_job, call_kernel
    from .memory import resized
    from .runner import QueryArgument
    from .splitting import next_rows, rows_in, share_out
    from .storage import Storage
    from .table import Table
    from .thread_pool import lock, unlock
    from .undo import may_go_on

TURN_ROWS = cython.declare(int64_t, 512)  # A multiple of BLOCK_ROWS, whose columns fit in L1.
WORTH_FUSING = cython.declare(int64_t, 32_768)  # Fewer rows stay in cache anyway.


@cython.final
@cython.cclass
class FusedTasks:
    """The Python object that owns the Fusion struct of some neighbouring tasks."""

    fusion: Fusion
    members: list  # each runner, with the argument that it sweeps

    def __cinit__(self, tasks: list, arguments: list, in_parallel: cython.bint):
        if not 1 < len(tasks) <= MOST_FUSED:
            raise ValueError(f"{len(tasks)} tasks cannot be fused.")
        task: Task
        argument: QueryArgument
        self.members = []
        for task, argument in zip(tasks, arguments, strict=True):
            self.members.append((task.runner, argument))
            task.job.swept = cast(pointer[Matches], argument.address)
            self.fusion.jobs[self.fusion.count] = address(task.job)
            self.fusion.count += 1
        self.fusion.tables.stride = 1
        self.fusion.jobs[0].fusions[in_parallel] = address(self.fusion)

    def __dealloc__(self):
        free(self.fusion.tables.pointers)
        free(self.fusion.numbers)

    @cython.cfunc
    def find_tables(self, world: Storage) -> cython.int:
        """In their order, which every query follows too."""
        fusion: pointer[Fusion] = address(self.fusion)
        tables: pointer[Matches] = address(fusion.tables)
        most: int64_t = len(world._tables)
        tables.count = 0
        for runner, argument in self.members:
            # Compiled anew, it may not wait its turn.
            if argument not in runner.split_arguments or runner.is_attended:
                return 0
        tables.pointers = cast(pointer[p_void], resized(tables.pointers, most * sizeof(p_void)))
        fusion.numbers = cast(pointer[int32_t], resized(fusion.numbers, most * sizeof(int32_t)))
        number: int32_t
        at: int32_t
        for number in range(1, most):
            for at in range(fusion.count):
                job: pointer[Job] = fusion.jobs[at]
                # One that lacks a resource does not run, and its query may be out of date.
                if not job.lacks_resource and job.swept.of_table[number] >= 0:
                    tables.pointers[tables.count] = address(cast(Table, world._tables[number]).rows)
                    fusion.numbers[tables.count] = number
                    tables.count += 1
                    break
        return 0


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def is_worth_fusing(fusion: pointer[Fusion]) -> cython.bint:
    rows: int64_t = 0
    match: int64_t
    for match in range(fusion.tables.count):
        rows += rows_in(address(fusion.tables), match)
    return rows >= WORTH_FUSING


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def run_fusion(fusion: pointer[Fusion], thread: int32_t) -> cython.void:
    start: int64_t = now()
    fusion.thread, fusion.started, fusion.held = thread, 0, 0
    fusion.may_fail, fusion.resume_at = False, INT64_MAX
    start_the_rest(fusion)
    fusion.jobs[0].cost = now() - start


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def start_the_rest(fusion: pointer[Fusion]) -> cython.void:
    """A kernel that never comes to its loop just returns."""
    while fusion.started < fusion.count:
        job: pointer[Job] = fusion.jobs[fusion.started]
        job.has_run_early = fusion.started > 0
        fusion.started += 1
        if begin_job(job, fusion.thread):
            job.fusion = fusion
            call_kernel(job)
            job.fusion = NULL


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def hold_loop(fusion: pointer[Fusion], call: pointer[Call], loop: SplitLoop) -> cython.int:
    """Returns once the loop has run, as `split_loop` does."""
    held: pointer[HeldLoop] = fusion.loops + fusion.held
    held.loop, held.call, held.failed_at = loop, call, INT64_MAX
    fusion.held += 1
    fusion.may_fail = fusion.may_fail or loop.may_fail
    start_the_rest(fusion)
    if held == fusion.loops + fusion.held - 1:
        # No two threads stamp one block, since the later system's tick must be the one that stays.
        tables: pointer[Matches] = address(fusion.tables)
        share_out(call, take_turns, fusion, tables, address(fusion.cost), BLOCK_ROWS)
        if fusion.resume_at != INT64_MAX:
            resume(fusion, call)
    if held.failed_at != INT64_MAX:
        call[0] = held.failure
    return held.failed_at != INT64_MAX


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def resume(fusion: pointer[Fusion], call: pointer[Call]) -> cython.void:
    """The shares after one that had a failure were taken back. The other loops still need them."""
    place: int64_t = fusion.resume_at
    at: int32_t
    for at in range(fusion.held):
        if fusion.loops[at].failed_at >= place:
            fusion.loops[at].failed_at = INT64_MAX
    rest: Share = Share(place >> 32, place & UINT32_MAX, fusion.tables.count - 1, INT64_MAX)
    take_turns(call, fusion, address(rest))


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def take_turns(call: pointer[Call], captured: p_void, share: pointer[Share]) -> cython.int:
    """A Body. A loop that fails drops out from there on, and the others go on.

    It fails itself if later shares have to be taken back.
    """
    fusion: pointer[Fusion] = cast(pointer[Fusion], captured)
    calls = cython.declare(Call[MOST_FUSED])
    rest: Share = share[0]
    turn = cython.declare(Share)
    has_failed: cython.bint = False
    can_undo: cython.bint = fusion.may_fail and call.outbox != NULL
    at: int32_t
    for at in range(fusion.held):
        calls[at] = fusion.loops[at].call[0]
        calls[at].outbox = call.outbox
    while next_rows(address(fusion.tables), address(rest), TURN_ROWS, address(turn)):
        place: int64_t = turn.first_match << 32 | turn.first_row
        table: int32_t = fusion.numbers[turn.first_match]
        for at in range(fusion.held):
            held: pointer[HeldLoop] = fusion.loops + at
            loop: pointer[SplitLoop] = address(held.loop)
            own: pointer[Call] = address(calls[at])
            turn.first_match = turn.last_match = loop.matches.of_table[table]
            if turn.first_match < 0 or place >= atomic_load(address(held.failed_at)):
                continue
            if can_undo and not may_go_on(own, loop.matches, address(turn), loop.written):
                return 0
            if loop.body(own, loop.captured, address(turn)):
                end: int64_t = share.last_match << 32 | share.last_stop if can_undo else INT64_MAX
                note_failure(fusion, held, own, place, end)
                has_failed = True
    return has_failed and can_undo


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def note_failure(
    fusion: pointer[Fusion],
    held: pointer[HeldLoop],
    call: pointer[Call],
    place: int64_t,
    resume_at: int64_t,
) -> cython.void:
    pool = cast(pointer[Job], call.job).graph.pool
    lock(pool)
    fusion.resume_at = min(fusion.resume_at, resume_at)
    if place < atomic_load(address(held.failed_at)):
        atomic_exchange(address(held.failed_at), place)
        held.failure = call[0]
        held.failure.outbox = NULL
    unlock(pool)
