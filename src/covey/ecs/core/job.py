"""Running one job, on any thread."""

import cython
from cython import NULL, address, cast, pointer
from cython.cimports.covey.ecs.core.jobs import FAILED, RAN, SKIPPED, Fusion, Graph, Job
from cython.cimports.covey.ecs.core.layout import Call, Log, Reader
from cython.cimports.covey.ecs.core.threads import atomic_add, atomic_load, now, own_thread_number
from cython.cimports.cpython.exc import PyErr_CheckSignals
from cython.cimports.libc.stdint import int32_t, int64_t, uint32_t

if not cython.compiled:
    from .entities import reserve_id, reserve_ids
    from .executor import Task
    from .field_mirrors import call_in_step
    from .fusion import is_worth_fusing, run_fusion
    from .outside import Review
    from .runner import Runner
    from .thread_pool import await_all_earlier, await_turn, record_span
    from .undo import is_in_vain

SIGNAL_NANOSECONDS = cython.declare(int64_t, 40_000_000)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def begin_job(job: pointer[Job], thread: int32_t) -> cython.bint:
    """Whether it is to run."""
    position: int32_t
    job.outcome = SKIPPED
    job.answer = False
    if not job.enabled or job.call == NULL or atomic_load(address(job.graph.interrupted)):
        return False
    for position in range(job.gate_count):
        if not job.gates[position].answer:
            return False
    job.thread = thread
    job.outcome = RAN
    return True


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def fail_job(job: pointer[Job]) -> cython.void:
    job.outcome = FAILED
    atomic_add(address(job.graph.failures), 1)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def open_removals(reader: pointer[Reader]) -> cython.void:
    """A run sees the removals since the last one."""
    reader.next = reader.stop
    reader.stop = reader.queue.first + reader.queue.items.size // reader.queue.item_size


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def keep_removals(reader: pointer[Reader]) -> cython.void:
    """The run was interrupted, so the next sees them again."""
    reader.stop = reader.next


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def call_kernel(job: pointer[Job]) -> cython.void:
    call: pointer[Call] = job.call
    position: int32_t
    if job.lacks_resource:
        fail_job(job)
        return
    for position in range(job.removal_count):
        open_removals(job.removals[position])
    call.ticks.this_run = cast(uint32_t, job.graph.first_tick + job.position)
    call.depth = call.result = 0
    if call_in_step(job.kernel, call):
        fail_job(job)
    else:
        job.answer = call.result != 0
    if job.outcome == FAILED and atomic_load(address(job.graph.interrupted)):
        for position in range(job.removal_count):
            keep_removals(job.removals[position])
    else:
        call.ticks.last_run = call.ticks.this_run
    call.ticks.this_run = 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def end_job(job: pointer[Job], start: int64_t) -> cython.void:
    if job.graph.is_timed:
        end: int64_t = now()
        job.cost = end - start
        if job.graph.pool.is_profiling:
            record_span(job, job.thread, False, start, end)


# A function with a `with gil` block may take the GIL on every path, to clean up. So all that needs
# it has a function of its own.


@cython.cfunc
@cython.with_gil
@cython.exceptval(check=False)
def call_python(job: pointer[Job]) -> cython.void:
    cast(Task, job.task).call_python()


@cython.cfunc
@cython.with_gil
@cython.exceptval(check=False)
def hold_review(job: pointer[Job]) -> cython.void:
    cast(Review, job.review).follow(cast(Task, job.task))


@cython.cfunc
@cython.with_gil
@cython.exceptval(check=False)
def handle_signals_in_graph(graph: pointer[Graph]) -> cython.void:
    try:
        PyErr_CheckSignals()
    except BaseException as error:
        cast(Task, graph.jobs[0].task).interrupt(error)


@cython.cfunc
@cython.with_gil
@cython.exceptval(check=False)
def handle_signals_in_call(call: pointer[Call]) -> cython.int:
    try:
        PyErr_CheckSignals()
    except BaseException as error:
        cast(Runner, call.runner).interruption = error
        return 1
    return 0


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def run_job(job: pointer[Job], thread: int32_t) -> cython.void:
    if job.has_run_early:
        job.has_run_early, job.cost = False, 0
        return
    if job.graph.is_parallel and atomic_load(address(job.graph.goes_one_by_one)):
        job.thread = thread
        await_all_earlier(job)
    fusion: pointer[Fusion] = job.fusions[job.graph.is_parallel]
    if fusion != NULL and job.graph.may_fuse and is_worth_fusing(fusion):
        run_fusion(fusion, thread)
        return
    if not begin_job(job, thread):
        job.cost = 0
        if job.review != NULL:
            hold_review(job)
        return
    start: int64_t = now() if job.graph.is_timed else 0
    if job.kernel != NULL:
        call_kernel(job)
    else:
        call_python(job)
    end_job(job, start)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def look_for_signals(graph: pointer[Graph]) -> cython.void:
    """On the calling thread, now and then: let Python run its handlers, which may raise."""
    if now() - graph.pool.last_signal_check > SIGNAL_NANOSECONDS:
        graph.pool.last_signal_check = now()
        handle_signals_in_graph(graph)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def is_interrupted(call: pointer[Call]) -> cython.int:
    """A kernel asks this when its fuel has run out, so that Ctrl-C ends even an endless loop.

    So does the failure of an earlier row, which would have kept one thread from getting here.
    """
    job: pointer[Job] = cast(pointer[Job], call.job)
    if job != NULL:
        if own_thread_number == 0:
            look_for_signals(job.graph)
        return atomic_load(address(job.graph.interrupted)) != 0 or is_in_vain(call)
    return call.runner != NULL and handle_signals_in_call(call)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def has_pooled_id(log: pointer[Log]) -> cython.bint:
    return log.taken * 8 < log.pool.size


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def take_id(log: pointer[Log]) -> int64_t:
    """An id for a spawn command, or 0 when all are taken. Past the pool, it may wait."""
    entity: int64_t
    if has_pooled_id(log):
        entity = cast(pointer[int64_t], log.pool.data)[log.taken]
    else:
        await_turn(cast(pointer[Job], log.job))
        entity = reserve_id(log.index)
    log.taken += 1
    return entity


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def take_ids(log: pointer[Log], count: int64_t, ids: pointer[int64_t]) -> int64_t:
    """Ids for a batch, which never come from the pool. 0 is a failure."""
    await_turn(cast(pointer[Job], log.job))
    return reserve_ids(log.index, count, ids)
