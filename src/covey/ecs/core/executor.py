"""Running the dependency graph of a schedule."""

import threading

import cython
from cython import NULL, address, cast, p_void, pointer, sizeof
from cython.cimports.covey.ecs.core.jobs import FAILED, RAN, Graph, Job
from cython.cimports.covey.ecs.core.layout import Reader
from cython.cimports.covey.ecs.core.threads import atomic_exchange, now, own_thread, raise_in_thread
from cython.cimports.libc.stdint import int32_t, int64_t, uint32_t
from cython.cimports.libc.stdlib import free

from covey.ecs import mistakes
from covey.ecs.races import contended_types

if not cython.compiled:
    from .command_log import CommandLog
    from .events import ChannelArgument
    from .field_mirrors import review_loans
    from .fusion import FusedTasks
    from .job import begin_job, end_job, fail_job, run_job
    from .memory import resized
    from .outside import Review, arrange, needs_of
    from .runner import Runner
    from .storage import Storage
    from .table import Table
    from .thread_pool import ThreadPool, run_in_parallel

# Handing a job to another thread costs about this much, and waking one about that much.
WORTH_HANDING_OVER = cython.declare(int64_t, 3_000)
WORTH_WAKING = cython.declare(int64_t, 80_000)


@cython.cfunc
def jobs_of(tasks: list) -> pointer[pointer[Job]]:
    jobs = cast(pointer[pointer[Job]], resized(NULL, len(tasks) * sizeof(p_void)))
    position: cython.Py_ssize_t
    for position in range(len(tasks)):
        jobs[position] = address(cast(Task, tasks[position], typecheck=True).job)
    return jobs


@cython.cfunc
@cython.exceptval(check=False)
def absorb_ctrl_c() -> cython.void:
    """One that was raised in this thread too late for its system must not hit the next."""
    try:  # noqa: SIM105
        threading.current_thread()  # It arrives on entering any Python function.
    except KeyboardInterrupt:
        pass


@cython.final
@cython.cclass
class Task:
    """A system or a run condition; or, with no runner, a point where edges meet."""

    runner = cython.declare(Runner, visibility="readonly")
    position = cython.declare(cython.int, visibility="readonly")  # in the linear order
    waits_for = cython.declare(list, visibility="readonly")  # tasks of the same segment
    failures = cython.declare(cython.int, visibility="public")  # in a row
    owner = cython.declare(object, visibility="readonly")
    segment = cython.declare(object, visibility="readonly")
    gates = cython.declare(list, visibility="readonly")  # its conditions
    claims = cython.declare(list, visibility="public")
    may_leave = cython.declare(cython.bint, visibility="readonly")  # the calling thread
    keeps_order = cython.declare(cython.bint, visibility="public")  # among interpreted systems
    review: Review  # that follows it
    job: Job
    concurrent_claims: object  # None until it uses something past its parameters
    verdicts: tuple  # of those, for reading and for writing
    logs: list
    error: object
    interruption: object
    worker: cython.ulong  # the thread that is in its Python function, unless that is the caller
    was_told_to_stop: cython.bint

    def __cinit__(
        self,
        owner: object,
        position: cython.int,
        runner: Runner | None,
        gates: list,
        waits_for: list,
        is_gate: cython.bint,
        on_caller: cython.bint,
    ):
        self.owner, self.position, self.runner = owner, position, runner
        self.gates, self.waits_for = list(gates), list(waits_for)
        self.claims, self.verdicts, self.may_leave = [], ({}, {}), not on_caller
        arguments: list = [] if runner is None else runner.arguments
        self.logs = [each for each in arguments if isinstance(each, CommandLog)]
        self.job.task = cast(p_void, self)
        self.job.call = NULL if runner is None else address(runner.call)
        self.job.enabled, self.job.is_gate, self.job.on_caller = True, is_gate, on_caller
        self.job.has_commands = len(self.logs) > 0
        self.job.gates, self.job.gate_count = jobs_of(self.gates), len(gates)
        self.job.removals = cast(
            pointer[pointer[Reader]], resized(NULL, len(arguments) * sizeof(p_void))
        )
        for each in arguments:
            if isinstance(each, ChannelArgument) and cast(ChannelArgument, each).is_removals:
                self.job.removals[self.job.removal_count] = cast(
                    pointer[Reader], cast(ChannelArgument, each).address
                )
                self.job.removal_count += 1

    def __dealloc__(self):
        free(self.job.gates)
        free(self.job.successors)
        free(self.job.removals)

    @property
    def is_gate(self) -> bool:
        return self.job.is_gate

    @property
    def is_due(self) -> bool:
        """For a tracer, just before its turn: whether it is going to run."""
        has_body: cython.bint = self.job.enabled and self.job.call != NULL
        return has_body and False not in [gate.answer for gate in self.gates]

    @property
    def has_run(self) -> bool:
        """Whether it ran in its last turn, well or not."""
        return self.job.outcome == RAN or self.job.outcome == FAILED

    @property
    def has_failed(self) -> bool:
        return self.job.outcome == FAILED

    @property
    def answer(self) -> bool:
        return self.job.answer

    @property
    def enabled(self) -> bool:
        return self.job.enabled

    @enabled.setter
    def enabled(self, enabled: cython.bint) -> None:
        self.job.enabled = enabled

    @cython.cfunc
    @cython.exceptval(check=False)
    def call_python(self) -> cython.void:
        graph: pointer[Graph] = self.job.graph
        tick: uint32_t = (
            cast(uint32_t, graph.first_tick + self.job.position) if graph.first_tick else 0
        )
        self.worker = own_thread() if self.job.thread else 0
        world: Storage = self.runner.world
        outer_permit: uint32_t = world.permit
        if tick and not cast(Segment, self.segment).has_threaded:
            world.permit = tick
        try:
            result = self.runner.run_as(address(self.job), tick)
            if self.job.is_gate:
                self.job.answer = self.runner.answer_in(result)
        except Exception as error:
            self.error = error
            fail_job(address(self.job))
        except BaseException as error:
            self.worker = 0
            self.interrupt(error, self.was_told_to_stop)
        self.worker, world.permit = 0, outer_permit
        if self.was_told_to_stop:
            self.was_told_to_stop = False
            absorb_ctrl_c()
        if self.review is not None:
            self.review.follow(self)

    @cython.cfunc
    @cython.exceptval(check=False)
    def take_kernel(self) -> cython.void:
        self.job.kernel = NULL if self.runner.is_attended else self.runner.kernel
        self.job.on_caller = self.runner.is_attended

    @cython.cfunc
    def interrupt(self, error: object, was_told: cython.bint = False) -> cython.int:
        """What has not started is skipped, and kernels stop at their next look."""
        if self.interruption is None:
            self.interruption = error
        atomic_exchange(address(self.job.graph.interrupted), 1)
        if isinstance(error, KeyboardInterrupt) and not was_told:
            task: Task
            for task in self.segment.tasks:  # Python itself tells only the main thread.
                if task.worker:
                    task.was_told_to_stop = True
                    raise_in_thread(task.worker, KeyboardInterrupt)
        return 0

    @cython.cfunc
    def take_error(self) -> object:
        error, self.error = self.error, None
        return self.runner.kernel_error() if error is None else error

    @cython.cfunc
    def flush(self, errors: list | None) -> cython.int:
        log: CommandLog
        for log in self.logs:
            if not log.is_empty():
                log.flush(errors)
        return 0


@cython.final
@cython.cclass
class Segment:
    """A graph of tasks during which no row moves.

    It is one World system, or all the tasks between two of those or two sync points.

    It is *shared* if another thread could run a part of it. That depends on the systems alone, and
    not on the number of threads, so that what is allowed does not depend on it either.
    """

    tasks = cython.declare(list, visibility="readonly")
    world: Storage
    thread_pool: ThreadPool
    graph: Graph
    logs: list
    fusions: list
    review: Review  # that comes before its first task
    needs: list  # of its tasks, when the edges were made
    contended_types: set  # that another thread may use while a Python function runs
    contended: list  # the tables that have one
    is_shared: cython.bint
    has_threaded: cython.bint
    has_deferred: cython.bint  # It then runs in order, since the interpreter may stand in.
    is_small: cython.bint  # too quick the last time for any of its jobs to be worth timing
    prepared_for: int64_t

    def __cinit__(self, world: Storage, thread_pool: ThreadPool, tasks: list):
        self.world, self.thread_pool, self.tasks = world, thread_pool, list(tasks)
        self.graph.jobs, self.graph.ready = jobs_of(self.tasks), jobs_of(self.tasks)
        self.graph.count = len(tasks)
        self.graph.pool = address(thread_pool.pool)
        self.prepared_for = -1
        self.logs, self.fusions, self.contended_types = [], [], contended_types(self.tasks)
        task: Task
        for position, task in enumerate(self.tasks):
            task.segment = self
            task.job.graph, task.job.position = address(self.graph), position
            task.job.cost = WORTH_WAKING  # until it has been timed
            self.logs += task.logs
            if task.runner is not None and not task.job.on_caller:
                self.is_shared = True
                self.has_threaded = self.has_threaded or not task.runner.is_native
                self.has_deferred = self.has_deferred or task.runner.is_deferred

    def __dealloc__(self):
        free(self.graph.jobs)
        free(self.graph.ready)

    def fuse(self, tasks: list, arguments: list, in_parallel: cython.bint) -> None:
        """Let neighbours take turns with their loops, which are over these arguments."""
        self.fusions.append(FusedTasks(tasks, arguments, in_parallel))

    @cython.cfunc
    def prepare(self) -> cython.int:
        """All that kernels need the GIL for. It holds until the world's `setup` changes."""
        task: Task
        setup: int64_t = self.world.setup
        for task in self.tasks:
            if task.runner is not None and task.runner.kernel != NULL and not task.runner.is_lazy:
                task.job.lacks_resource = not task.runner.prepare_kernel()
                task.take_kernel()
                task.runner.attach(address(task.job))
        needs: list = [needs_of(task) for task in self.tasks]
        if needs != self.needs:
            self.make_edges(arrange(self))
            self.needs = needs
        for fused in self.fusions:
            cast(FusedTasks, fused).find_tables(self.world)
        self.contended = [
            table
            for table in self.world._tables[1:]
            if not self.contended_types.isdisjoint(table.types)
        ]
        self.prepared_for = setup
        return 0

    @cython.cfunc
    def make_edges(self, waits: dict) -> cython.int:
        successors: dict = {each: [] for each in self.tasks}
        task: Task
        for task in self.tasks:
            distinct: dict = dict.fromkeys(waits[task])
            task.job.predecessor_count = len(distinct)
            for earlier in distinct:
                successors[earlier].append(task)
        for task in self.tasks:
            jobs: pointer[pointer[Job]] = jobs_of(successors[task])
            free(task.job.successors)
            task.job.successors, task.job.successor_count = jobs, len(successors[task])
        return 0

    @cython.cfunc
    @cython.inline
    def catch_up(self) -> cython.int:
        while True:
            if self.prepared_for != self.world.setup:
                self.prepare()
                continue
            if self.review.is_due():
                self.review.take_up_changes()
            if self.prepared_for == self.world.setup:
                return 0

    @cython.cfunc
    def has_kept_views(self) -> cython.bint:
        """Nothing sees what is done through a NumPy view, so no job may run beside its user."""
        table: Table
        for table in self.contended:
            if table.has_views():
                return True
        return False

    @cython.cfunc
    def run(self, failures: list, tracer: object) -> cython.int:
        world: Storage = self.world
        graph: pointer[Graph] = address(self.graph)
        log: CommandLog
        task: Task
        world.check_idle()
        if self.thread_pool.is_taken:
            raise mistakes.undeclared_access(True)
        if world.loans:
            review_loans(world, world.loans)
        while world.late_tracking:
            world._track(world.late_tracking.pop())
        for log in self.logs:
            log.fill_pool()
        graph.first_tick = graph.failures = graph.interrupted = graph.goes_one_by_one = 0
        graph.is_parallel = False
        graph.is_timed = graph.pool.is_profiling = self.thread_pool.spans is not None
        graph.may_fuse = tracer is None and not graph.is_timed  # Both look at single systems.
        open_loops: int64_t = world.open_loops
        if tracer is not None:
            self.run_traced(tracer)
        elif self.is_shared:
            self.run_shared()
        else:
            self.run_in_order(0, graph.count)
        if world.open_loops > open_loops:
            world.end_loops()
        if graph.pool.spans.size:
            self.thread_pool.hand_over_spans()
        if graph.interrupted:
            raise self.take_interruption()
        if graph.failures:
            for task in self.tasks:
                if task.job.outcome == FAILED:
                    task.flush(None)
                    failures.append((task, task.take_error()))
        return 0

    @cython.cfunc
    def take_interruption(self) -> object:
        task: Task
        first = None
        for task in self.tasks:
            first = task.interruption if first is None else first
            task.interruption = task.error = None
        return first

    @cython.cfunc
    def run_shared(self) -> cython.int:
        world: Storage = self.world
        graph: pointer[Graph] = address(self.graph)
        has_workers: cython.bint = graph.pool.size > 1
        if has_workers and self.thread_pool.on_first_need is not None:
            self.thread_pool.on_first_need()
        self.catch_up()
        graph.first_tick = world.take_ticks(graph.count)
        graph.is_parallel = has_workers and self.gains_from_threads() and not self.has_kept_views()
        graph.is_timed = graph.is_timed or (has_workers and not self.is_small)
        start: int64_t = now() if has_workers else 0
        self.share(True)
        if graph.is_parallel:
            with cython.nogil:
                run_in_parallel(graph)
        else:
            self.run_in_order(0, graph.count)
        self.share(False)
        self.is_small = has_workers and now() - start < WORTH_WAKING + 200 * graph.count
        return 0

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def share(self, is_shared: cython.bint) -> cython.void:
        self.world.is_shared = self.thread_pool.is_taken = is_shared
        self.world.segment = self if is_shared else None

    @cython.cfunc
    def run_traced(self, tracer: object) -> cython.int:
        """One task at a time. Between two, the world is idle, and the tracer may even change it."""
        world: Storage = self.world
        task: Task
        for task in self.tasks:
            if task.runner is None:
                continue
            tracer.before(task)
            if self.is_shared:
                self.catch_up()
                self.graph.first_tick = cast(int64_t, world.take_ticks(1)) - task.job.position
            open_loops: int64_t = world.open_loops
            self.share(self.is_shared)
            self.run_in_order(task.job.position, task.job.position + 1)
            self.share(False)
            if world.open_loops > open_loops:
                world.end_loops()
            if self.graph.interrupted:
                break
            tracer.after(task)
        return 0

    @cython.cfunc
    @cython.exceptval(check=False)
    def gains_from_threads(self) -> cython.bint:
        if self.has_deferred:
            return False
        if self.graph.count == 1 or self.has_threaded or self.is_small:
            return self.graph.count > 1 and self.has_threaded
        spare: int64_t = 0
        position: int32_t
        for position in range(self.graph.count):
            job: pointer[Job] = self.graph.jobs[position]
            if not job.on_caller and job.call != NULL and job.cost >= WORTH_HANDING_OVER:
                spare += job.cost
        return spare >= WORTH_WAKING

    @cython.cfunc
    @cython.exceptval(check=False)
    def run_in_order(self, position: int32_t, count: int32_t) -> cython.void:
        jobs: pointer[pointer[Job]] = self.graph.jobs
        while position < count:
            if jobs[position].kernel != NULL:
                with cython.nogil:
                    while position < count and jobs[position].kernel != NULL:
                        run_job(jobs[position], 0)
                        position += 1
                continue
            if begin_job(jobs[position], 0):
                start: int64_t = now() if self.graph.is_timed else 0
                cast(Task, jobs[position].task).call_python()
                end_job(jobs[position], start)
            elif jobs[position].review != NULL:
                cast(Review, jobs[position].review).follow(cast(Task, jobs[position].task))
            position += 1


@cython.final
@cython.cclass
class Executor:
    """Runs stages, which are lists of segments with a sync point after each."""

    world: Storage
    stages: list  # each with those of its tasks that have commands
    failing: list  # the tasks whose last run failed

    def __cinit__(self, world: Storage, stages: list):
        self.world = world
        tasks: list = [[task for segment in stage for task in segment.tasks] for stage in stages]
        self.stages = [
            (list(stage), [task for task in own if cast(Task, task, typecheck=True).logs])
            for stage, own in zip(stages, tasks, strict=True)
        ]
        self.failing = [task for own in tasks for task in own if task.failures]

    def run(self, tracer: object = None) -> list:
        """Run everything once. Returns `(task, exception)` for each failure.

        A tracer is what app/tracing.py describes.
        """
        failures: list = []
        task: Task
        segments: list
        commanders: list
        for segments, commanders in self.stages:
            try:
                for segment in segments:
                    cast(Segment, segment).run(failures, tracer)
                for task in commanders:
                    self.apply_commands(task, failures, tracer)
            except BaseException:
                for task in commanders:
                    task.flush(None)
                raise
        if failures or self.failing:
            self.count_failures(failures)
        return failures

    @cython.cfunc
    def apply_commands(self, task: Task, failures: list, tracer: object) -> cython.int:
        log: CommandLog
        for log in task.logs:
            if not log.is_empty():
                errors: list = []
                self.world.end_loops()
                log.flush(errors)
                failures.extend([(task, error) for error in errors])
                if tracer is not None:
                    tracer.after_commands(task)
        return 0

    @cython.cfunc
    def count_failures(self, failures: list) -> cython.int:
        failed: dict = dict.fromkeys([failure[0] for failure in failures])
        task: Task
        for task in failed:
            task.failures += 1
        for task in self.failing:
            if task not in failed and task.job.outcome == RAN:
                task.failures = 0
        self.failing = [task for task in dict.fromkeys([*self.failing, *failed]) if task.failures]
        return 0
