"""Running the loops of neighbouring kernels block by block, while the rows are in cache.

schedule/fusion.py has shown that the result is the same. Each kernel runs up to its loop, and
starts the next from there, so that all their stack frames last until the loops have run.
"""

import cython
from cython import NULL, address, cast, p_void, pointer, sizeof
from cython.cimports.covey.ecs.core.jobs import MOST_FUSED, Fusion, HeldLoop, Job
from cython.cimports.covey.ecs.core.layout import BLOCK_ROWS, Body, Call, Matches, Share
from cython.cimports.covey.ecs.core.threads import atomic_exchange, atomic_load, now
from cython.cimports.libc.stdint import INT64_MAX, int32_t, int64_t
from cython.cimports.libc.stdlib import free

if not cython.compiled:
    from .crew import lock, unlock
    from .executor import Task
    from .job import begin_job, call_kernel
    from .memory import resized
    from .runner import QueryArgument
    from .splitting import rows_in, share_out
    from .storage import Storage
    from .table import Table

TURN_ROWS = cython.declare(int64_t, 512)  # A multiple of BLOCK_ROWS, whose columns fit in L1.
WORTH_FUSING = cython.declare(int64_t, 32_768)  # Fewer rows stay in cache anyway.


@cython.final
@cython.cclass
class FusedTasks:
    """Owns a Fusion."""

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
            if argument not in runner.split_arguments:  # Compiled anew, it would not wait its turn.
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
def run_fusion(fusion: pointer[Fusion], seat: int32_t) -> cython.void:
    start: int64_t = now()
    fusion.seat, fusion.started, fusion.held = seat, 0, 0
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
        if begin_job(job, fusion.seat):
            job.fusion = fusion
            call_kernel(job)
            job.fusion = NULL


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def hold_loop(
    fusion: pointer[Fusion],
    call: pointer[Call],
    body: Body,
    captured: p_void,
    matches: pointer[Matches],
) -> cython.int:
    """Returns once the loop has run, as `split_loop` does."""
    loop: pointer[HeldLoop] = fusion.loops + fusion.held
    loop.body, loop.captured, loop.call, loop.matches = body, captured, call, matches
    loop.failed_at = INT64_MAX
    fusion.held += 1
    start_the_rest(fusion)
    if loop == fusion.loops + fusion.held - 1:
        # No two threads stamp one block, since the later system's tick must be the one that stays.
        tables: pointer[Matches] = address(fusion.tables)
        share_out(call, take_turns, fusion, tables, address(fusion.cost), BLOCK_ROWS)
    if loop.failed_at != INT64_MAX:
        call[0] = loop.failure
    return loop.failed_at != INT64_MAX


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def take_turns(_: pointer[Call], captured: p_void, share: pointer[Share]) -> cython.int:
    """A Body. A loop that fails drops out from there on, and the others go on."""
    fusion: pointer[Fusion] = cast(pointer[Fusion], captured)
    calls = cython.declare(Call[MOST_FUSED])
    turn = cython.declare(Share)
    at: int32_t
    for at in range(fusion.held):
        calls[at] = fusion.loops[at].call[0]
    table: int64_t
    for table in range(share.first_match, share.last_match + 1):
        stop: int64_t = rows_in(address(fusion.tables), table)
        stop = min(stop, share.last_stop) if table == share.last_match else stop
        turn.first_row = share.first_row if table == share.first_match else 0
        while turn.first_row < stop:
            turn.last_stop = min(stop, turn.first_row + TURN_ROWS)
            place: int64_t = table << 32 | turn.first_row
            for at in range(fusion.held):
                loop: pointer[HeldLoop] = fusion.loops + at
                turn.first_match = turn.last_match = loop.matches.of_table[fusion.numbers[table]]
                if turn.first_match >= 0 and place < atomic_load(address(loop.failed_at)):
                    if loop.body(address(calls[at]), loop.captured, address(turn)):
                        note_failure(loop, address(calls[at]), place)
            turn.first_row = turn.last_stop
    return 0


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def note_failure(loop: pointer[HeldLoop], call: pointer[Call], place: int64_t) -> cython.void:
    crew = cast(pointer[Job], call.job).graph.crew
    lock(crew)
    if place < atomic_load(address(loop.failed_at)):
        atomic_exchange(address(loop.failed_at), place)
        loop.failure = call[0]
    unlock(crew)
