"""The thread pool: how threads find work, sleep and wake. Only a Python job takes the GIL."""

import cython
from cython import NULL, address, cast, pointer, sizeof
from cython.cimports.covey.ecs.core.jobs import (
    FOR_ITS_TURN,
    FOR_THE_END,
    FOR_WORK,
    Graph,
    Job,
    PoolState,
    PoolThread,
    Span,
    Wait,
)
from cython.cimports.covey.ecs.core.layout import Bytes
from cython.cimports.covey.ecs.core.threads import (
    atomic_add,
    atomic_exchange,
    atomic_load,
    await_bell,
    free_bell,
    new_bell,
    now,
    own_thread_number,
    ring_bell,
    set_thread_number,
    yield_thread,
)
from cython.cimports.libc.stdint import INT32_MAX, int32_t, int64_t
from cython.cimports.libc.stdlib import free

if not cython.compiled:
    from .executor import Task
    from .job import look_for_signals, run_job
    from .memory import append_bytes, resized
    from .splitting import run_share

# Waking a thread takes about as long as this, so it stays awake for as long in case work comes.
SPIN_NANOSECONDS = cython.declare(int64_t, 60_000)
NAP_MICROSECONDS = cython.declare(int64_t, 50_000)  # of the calling thread, which minds Ctrl-C


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def lock(pool: pointer[PoolState]) -> cython.void:
    while atomic_exchange(address(pool.lock), 1):
        yield_thread()


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def unlock(pool: pointer[PoolState]) -> cython.void:
    atomic_exchange(address(pool.lock), 0)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def announce(pool: pointer[PoolState], workers: int32_t, to_watchers: cython.bint) -> cython.void:
    """With the lock held: wake so many free threads, and if asked all that wait for jobs."""
    atomic_add(address(pool.news), 1)
    number: int32_t
    for number in range(pool.size):
        thread: pointer[PoolThread] = pool.threads + number
        if thread.is_asleep and (workers > 0 or (to_watchers and thread.wait != FOR_WORK)):
            thread.is_asleep = False
            ring_bell(thread.bell)
            workers -= thread.wait != FOR_ITS_TURN


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def rest(pool: pointer[PoolState], number: int32_t, seen: int64_t, wait: Wait) -> cython.void:
    """Wait until there is news since `seen`. It may return sooner."""
    deadline: int64_t = now() + SPIN_NANOSECONDS
    while atomic_load(address(pool.news)) == seen and now() < deadline:
        yield_thread()
    thread: pointer[PoolThread] = pool.threads + number
    lock(pool)
    sleeps: cython.bint = atomic_load(address(pool.news)) == seen
    thread.is_asleep, thread.wait = sleeps, wait
    unlock(pool)
    if sleeps and not await_bell(thread.bell, NAP_MICROSECONDS if number == 0 else -1, 0):
        lock(pool)
        if not thread.is_asleep:  # It was rung just too late.
            await_bell(thread.bell, -1, 0)
        thread.is_asleep = False
        unlock(pool)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def goes_first(job: pointer[Job], other: pointer[Job]) -> cython.bint:
    """Conditions, which release other jobs; then what only the caller can run; then the earlier."""
    if job.is_gate != other.is_gate:
        return job.is_gate
    return job.on_caller if job.on_caller != other.on_caller else job.position < other.position


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def take_job(
    graph: pointer[Graph], is_caller: cython.bint, before: int32_t, has_worked: cython.bint
) -> pointer[Job]:
    """With the lock held: the first of the ready jobs that this thread can run, or NULL.

    A thread that has only looked announces nothing, or its own news would keep it from sleeping.
    """
    best: int32_t = -1
    others: int32_t = 0
    place: int32_t
    for place in range(graph.ready_count):
        job: pointer[Job] = graph.ready[place]
        others += not job.on_caller
        if job.position >= before or (job.on_caller and not is_caller):
            continue
        if best < 0 or goes_first(job, graph.ready[best]):
            best = place
    job = NULL if best < 0 else graph.ready[best]
    if job != NULL:
        graph.ready_count -= 1
        graph.ready[best] = graph.ready[graph.ready_count]
        others -= not job.on_caller
    if others > 0 and (job != NULL or has_worked):
        announce(graph.pool, others, False)
    return job


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def finish_job(job: pointer[Job]) -> cython.void:
    """With the lock held. Whoever finishes a job looks for the next, and wakes others then."""
    graph: pointer[Graph] = job.graph
    position: int32_t
    job.is_finished = True
    graph.unfinished -= 1
    is_awaited: cython.bint = graph.unfinished == 0 or graph.turn_seekers > 0
    for position in range(job.successor_count):
        successor: pointer[Job] = job.successors[position]
        successor.waiting -= 1
        if successor.waiting == 0:
            graph.ready[graph.ready_count] = successor
            graph.ready_count += 1
            is_awaited = is_awaited or successor.on_caller
    if is_awaited:
        announce(graph.pool, 0, True)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def work(pool: pointer[PoolState], number: int32_t, before: int32_t) -> cython.bint:
    """Run ready jobs from before this position, or else a share of a loop. False if none."""
    has_worked: cython.bint = False
    lock(pool)
    while pool.graph != NULL:
        job: pointer[Job] = take_job(pool.graph, number == 0, before, has_worked)
        if job == NULL:
            break
        unlock(pool)
        run_job(job, number)
        has_worked = True
        lock(pool)
        finish_job(job)
    unlock(pool)
    return has_worked or run_share(pool, NULL, number)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def run_in_parallel(graph: pointer[Graph]) -> cython.void:
    """On the calling thread. Returns when every job has finished or been skipped."""
    pool: pointer[PoolState] = graph.pool
    position: int32_t
    lock(pool)
    graph.ready_count = graph.turn = graph.turn_seekers = 0
    graph.unfinished = graph.count
    for position in range(graph.count):
        job: pointer[Job] = graph.jobs[position]
        job.waiting = job.predecessor_count
        job.is_finished = job.has_turn = job.follows_all = False
        if job.waiting == 0:
            graph.ready[graph.ready_count] = job
            graph.ready_count += 1
    pool.graph = graph
    unlock(pool)
    while True:
        seen: int64_t = atomic_load(address(pool.news))
        has_worked: cython.bint = work(pool, 0, INT32_MAX)
        lock(pool)
        if graph.unfinished == 0:
            pool.graph = NULL
            unlock(pool)
            return
        unlock(pool)
        if not has_worked:
            rest(pool, 0, seen, FOR_THE_END)
            look_for_signals(graph)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def await_turn(job: pointer[Job]) -> cython.void:
    """Wait until all earlier jobs with commands have finished, so that ids come in their order."""
    if job != NULL and job.graph.is_parallel and not job.has_turn:
        await_earlier(job, address(job.graph.turn), True)
        job.has_turn = True


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def await_all_earlier(job: pointer[Job]) -> cython.void:
    """In a parallel graph, wait until all earlier jobs have finished."""
    first: int32_t = 0
    await_earlier(job, address(first), False)
    job.follows_all = True


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def await_earlier(
    job: pointer[Job], first: pointer[int32_t], for_commands: cython.bint
) -> cython.void:
    """`first` is the position of the first job that may have to be waited for, and is moved on.

    The thread runs earlier jobs meanwhile. They never wait for later ones, so there is no deadlock.
    """
    graph: pointer[Graph] = job.graph
    pool: pointer[PoolState] = graph.pool
    lock(pool)
    graph.turn_seekers += 1
    while True:
        while first[0] < job.position:
            other: pointer[Job] = graph.jobs[first[0]]
            if not other.is_finished and (other.has_commands or not for_commands):
                break
            first[0] += 1
        if first[0] >= job.position:
            break
        seen: int64_t = atomic_load(address(pool.news))
        unlock(pool)
        if not work(pool, job.thread, job.position):
            rest(pool, job.thread, seen, FOR_ITS_TURN)
            if job.thread == 0:
                look_for_signals(graph)
        lock(pool)
    graph.turn_seekers -= 1
    unlock(pool)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def record_span(
    job: pointer[Job], number: int32_t, is_share: cython.bint, start: int64_t, end: int64_t
) -> cython.void:
    pool: pointer[PoolState] = job.graph.pool
    lock(pool)
    span: pointer[Span] = cast(pointer[Span], append_bytes(address(pool.spans), sizeof(Span)))
    if span != NULL:
        span[0] = Span(job.task, number, is_share, start, end)
    unlock(pool)


@cython.final
@cython.cclass
class ThreadPool:
    """The native state of an app's threads. Python starts each thread, which then runs `serve`."""

    size = cython.declare(int32_t, visibility="readonly")
    on_first_need = cython.declare(object, visibility="public")
    spans = cython.declare(list, visibility="readonly")  # while profiling; otherwise None
    pool: PoolState
    is_taken: cython.bint  # by a shared segment, which may be of another world of the app

    def __cinit__(self, size: int32_t):
        self.pool.threads = cast(pointer[PoolThread], resized(NULL, size * sizeof(PoolThread)))
        self.pool.spare_logs = cast(pointer[Bytes], resized(NULL, 2 * size * sizeof(Bytes)))
        self.size = size
        self.start_afresh()

    def __dealloc__(self):
        number: int32_t
        for number in range(self.pool.size):
            free_bell(self.pool.threads[number].bell)
        for number in range(self.pool.spare_count):
            free(self.pool.spare_logs[number].data)
        free(self.pool.spare_logs)
        free(self.pool.threads)
        free(self.pool.spans.data)

    def start_afresh(self) -> None:
        """Make new locks. After a fork the old ones may be held for ever, so they are abandoned."""
        self.pool.size = self.pool.lock = self.pool.closing = self.pool.spare_count = 0
        self.pool.graph = NULL
        self.pool.splits = NULL
        while self.pool.size < self.size:
            bell: cython.p_void = new_bell()
            if bell == NULL:
                raise MemoryError()
            await_bell(bell, 0, 0)
            self.pool.threads[self.pool.size] = PoolThread(bell, False, FOR_WORK)
            self.pool.size += 1

    def serve(self, number: int32_t) -> None:
        pool: pointer[PoolState] = address(self.pool)
        if not 0 < number < pool.size:
            raise ValueError(f"There is no thread {number}.")
        set_thread_number(number)
        with cython.nogil:
            while True:
                seen: int64_t = atomic_load(address(pool.news))
                if atomic_load(address(pool.closing)):
                    break
                if not work(pool, number, INT32_MAX):
                    rest(pool, number, seen, FOR_WORK)

    def dismiss(self) -> None:
        """Make every `serve` return."""
        with cython.nogil:
            lock(address(self.pool))
            atomic_exchange(address(self.pool.closing), 1)
            announce(address(self.pool), self.pool.size, True)
            unlock(address(self.pool))

    def record_into(self, spans: list | None) -> None:
        """Append `(task, thread, is_share, start, end)` for each run, from the next graph on."""
        self.spans = spans

    @cython.cfunc
    def hand_over_spans(self) -> cython.int:
        recorded: pointer[Span] = cast(pointer[Span], self.pool.spans.data)
        count: int64_t = self.pool.spans.size // sizeof(Span)
        position: int64_t
        self.pool.spans.size = 0
        for position in range(count if self.spans is not None else 0):
            span: Span = recorded[position]
            self.spans.append(
                (cast(Task, span.task), span.thread, span.is_share, span.start, span.end)
            )
        return 0


def clock() -> int:
    """The profiler's time, in nanoseconds."""
    return now()


def thread_number() -> int:
    """Return this worker's number in its pool, or 0 on any other thread."""
    return own_thread_number
