"""Calling one system."""

import cython
from cython import NULL, cast, p_void, pointer, size_t, sizeof
from cython.cimports.covey.ecs.core.layout import (
    FAILURE_VALUES,
    FUEL,
    REAL_RESULT,
    Bytes,
    Call,
    Kernel,
    Ticks,
)
from cython.cimports.covey.ecs.core.threads import running, set_running
from cython.cimports.libc.stdint import int64_t, uint32_t
from cython.cimports.libc.stdlib import free
from cython.cimports.libc.string import memcpy

from covey.ecs import mistakes
from covey.ecs.entity import Entity
from covey.ecs.errors import MissingResourceError

if not cython.compiled:
    from .command_log import CommandLog
    from .field_mirrors import MirrorUse, call_in_step, review_loans, use_of
    from .matching import Matcher
    from .memory import resized
    from .query import Query
    from .storage import Storage
    from .watch import ObjectWatch

RESULT_TYPES = cython.declare(tuple, (lambda _: None, bool, int, Entity))


@cython.final
@cython.cclass
class Cursor:
    """The position of one reader of changes: the ticks of its last run and of this one."""

    name = cython.declare(object, visibility="readonly")
    open_loops = cython.declare(int64_t, visibility="readonly")
    ticks: Ticks
    __weakref__: object

    def __cinit__(self, world: Storage | None, name: object):
        self.name = name
        if world is not None:  # The clone of a world lists its own.
            world._cursors.add(self)

    @property
    def marks(self) -> tuple:
        return self.ticks.last_run, self.ticks.this_run

    @marks.setter
    def marks(self, marks: tuple) -> None:
        self.ticks.last_run, self.ticks.this_run = marks


@cython.no_gc_clear
@cython.cclass
class Argument:
    """What one parameter gets: a `value` in the interpreter, an `address` in a kernel."""

    value = cython.declare(object, visibility="public")
    address: p_void

    def __init__(self, value: object = None):
        self.value = value

    @cython.cfunc
    def prepare(self) -> cython.int:
        """Catch up with the world's tables and resources."""
        return 0

    @cython.cfunc
    @cython.exceptval(check=False)
    def begin(self) -> cython.void:
        """Called as a run begins, with its tick known."""

    @cython.cfunc
    @cython.exceptval(check=False)
    def undo_begin(self) -> cython.void:
        """Called when that run is interrupted."""

    @cython.cfunc
    def uses(self) -> list:
        """A MirrorUse for the native fields that a kernel can reach through it."""
        return []


@cython.final
@cython.no_gc_clear
@cython.cclass
class QueryArgument(Argument):
    matcher: Matcher

    def __init__(self, matcher: Matcher, cursor: Cursor):
        self.matcher = matcher
        self.value = Query(matcher, cursor)
        self.address = cython.address(matcher.matches)

    @cython.cfunc
    def prepare(self) -> cython.int:
        return self.matcher.refresh()

    @cython.cfunc
    def uses(self) -> list:
        world: Storage = self.matcher.world
        spec = self.matcher.spec
        present, absent = [
            [world.store_for(c) for c in each] for each in (spec.present, spec.absent)
        ]
        kinds: dict = dict.fromkeys([term.component for term in spec.terms if term.component])
        homes: list = [world.store_for(kind).home for kind in kinds]
        return [use_of(home, present, absent) for home in homes if home is not None]


@cython.no_gc_clear
@cython.cclass
class Runner:
    """A system bound to a world: a Python function, or a C function pointer, and its arguments."""

    cursor = cython.declare(Cursor, visibility="readonly")
    arguments = cython.declare(list, visibility="readonly")
    exclusive = cython.declare(cython.bint, visibility="readonly")
    split_arguments = cython.declare(list, visibility="public")  # whose loop goes to `split_loop`
    watch = cython.declare(
        ObjectWatch, visibility="public"
    )  # over what its kernel takes for granted
    is_attended = cython.declare(cython.bint, visibility="public")  # Python runs around its kernel.
    deferred: Bytes
    function = cython.declare(object, visibility="public")
    is_deferred = cython.declare(cython.bint, visibility="public")  # It is yet to get its kernel.
    is_lazy = cython.declare(cython.bint, visibility="public")  # It is scheduled as Python is.
    world: Storage
    values: tuple
    logs: list
    kernel: Kernel
    call: Call
    interruption: object
    loans: dict  # the mirrors that its run has used
    uses: list  # of its kernel
    open_counts: pointer[pointer[int64_t]]  # those of their homes
    use_count: cython.int
    tracked_count: int64_t  # of the world, at the last `make_ready`

    def __init__(
        self, world: Storage, cursor: Cursor, function: object, arguments: list, exclusive: bool
    ):
        self.world = world
        self.cursor = cursor
        self.function = function
        self.arguments = arguments
        self.exclusive = exclusive
        self.split_arguments = []
        self.values = (None,) * len(arguments)
        self.logs = [each for each in arguments if isinstance(each, CommandLog)]
        self.tracked_count = -1
        self.loans = {}

    def __dealloc__(self):
        free(self.call.arguments)
        free(self.deferred.data)
        free(self.open_counts)

    @property
    def is_native(self) -> bool:
        """Whether it is scheduled as native code. That does not wait for a deferred kernel."""
        return (self.kernel != NULL or self.is_deferred) and not self.is_lazy

    def make_ready(self) -> None:
        """Do what is slow ahead of a run. It is called again when another type gets stamps."""
        self.tracked_count = self.world.tracked_count
        self.world.readiness += 1

    def before_deferred_run(self) -> None:
        """The last chance to call `use_kernel`, with the arguments ready to be looked at."""

    def use_kernel(self, address: size_t, context: size_t = 0) -> None:
        """Call this C function in place of the Python one. The subclass describes its failures."""
        self.call.arguments = cast(
            pointer[p_void], resized(self.call.arguments, len(self.arguments) * sizeof(p_void))
        )
        position: cython.Py_ssize_t
        for position in range(len(self.arguments)):
            self.call.arguments[position] = cast(Argument, self.arguments[position]).address
        self.uses = [use for each in self.arguments for use in cast(Argument, each).uses()]
        self.use_count, size = 0, len(self.uses) * sizeof(p_void)
        self.open_counts = cast(pointer[pointer[int64_t]], resized(self.open_counts, size))
        for use in self.uses:
            self.open_counts[self.use_count] = cython.address(cast(MirrorUse, use).home.count)
            self.use_count += 1
        self.call.ticks = cython.address(self.cursor.ticks)
        self.call.runner = cast(p_void, self)
        self.call.fuel = FUEL
        self.call.context = cast(p_void, context)
        self.call.deferred = cython.address(self.deferred)
        self.kernel = cast(Kernel, address)
        self.world.setup += 1

    def run(self) -> object:
        """Run the system once, outside an executor, and return its result."""
        self.world.check_idle()
        if self.world.loans and running == NULL:
            review_loans(self.world, self.world.loans)
        return self.run_as(NULL, 0)

    def ask(self) -> bool:
        """Run a condition from within another, which has declared its access."""
        outer: Runner = self.world.current_runner()
        if outer is None:
            self.world.check_idle()
        return self.answer_in(
            self.run_as(NULL, 0 if outer is None else outer.cursor.ticks.this_run)
        )

    def apply_commands(self) -> list:
        """Returns the exceptions that commands raised."""
        return [error for log in self.logs for error in log.apply_all()]

    def drop_commands(self) -> None:
        for log in self.logs:
            cast(CommandLog, log).flush(None)

    @cython.final
    @cython.cfunc
    def answer_in(self, result: object) -> cython.bint:
        if result is None:
            raise mistakes.no_answer(self.cursor.name)
        return result

    @cython.final
    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def attach(self, job: p_void) -> cython.void:
        self.call.job = job
        for log in self.logs:
            cast(CommandLog, log).log.job = job

    @cython.final
    @cython.cfunc
    @cython.inline
    def catch_up(self) -> cython.int:
        if self.tracked_count != self.world.tracked_count or (
            self.watch is not None and self.watch.has_changed()
        ):
            self.tracked_count = -1  # If this fails, it is tried again whatever has changed back.
            self.make_ready()
        return 0

    @cython.final
    @cython.cfunc
    def prepare_kernel(self) -> cython.bint:
        """Returns whether every resource that it needs is there."""
        argument: Argument
        self.catch_up()
        try:
            for argument in self.arguments:
                argument.prepare()
        except MissingResourceError:
            return False
        return True

    @cython.final
    @cython.cfunc
    def run_as(self, job: p_void, tick: uint32_t) -> object:
        """With a `tick` of 0, it takes the next."""
        self.catch_up()
        stale: cython.bint = False
        position: cython.Py_ssize_t
        for position in range(len(self.arguments)):
            argument: Argument = cast(Argument, self.arguments[position])
            argument.prepare()
            stale = stale or self.values[position] is not argument.value
        if stale:
            self.values = tuple([argument.value for argument in self.arguments])
        ticks: pointer[Ticks] = cython.address(self.cursor.ticks)
        # An observer can set itself off, so these two are put back afterwards.
        outer_tick: uint32_t = ticks.this_run
        outer: p_void = running
        # A World system writes with the world's tick, so its own comes after the run.
        ticks.this_run = 0 if self.exclusive else tick or self.world.take_ticks(1)
        self.attach(job)
        set_running(cast(p_void, self))
        was_interrupted: cython.bint = False
        try:
            for position in range(len(self.arguments)):
                cast(Argument, self.arguments[position]).begin()
            if self.is_deferred:
                self.before_deferred_run()
            if self.kernel != NULL:
                return self.run_kernel()
            try:
                return self.function(*self.values)
            finally:
                if self.loans:
                    review_loans(self.world, self.loans)
        except KeyboardInterrupt:  # The next run gets the changes that this one has not dealt with.
            was_interrupted = True
            for position in range(len(self.arguments)):
                cast(Argument, self.arguments[position]).undo_begin()
            raise
        finally:
            set_running(outer)
            self.attach(NULL)
            if self.exclusive:
                tick = self.world.take_ticks(1)
            if not was_interrupted:
                ticks.last_run = max(ticks.last_run, tick if self.exclusive else ticks.this_run)
            ticks.this_run = outer_tick

    @cython.final
    @cython.cfunc
    def run_kernel(self) -> object:
        failed: cython.int
        was_shared: cython.bint = self.world.is_shared
        self.call.depth = self.call.result = self.call.result_type = 0
        if self.is_attended:
            self.before_kernel()
        self.world.is_shared = True
        with cython.nogil:
            failed = call_in_step(self.kernel, cython.address(self.call))
        self.world.is_shared = was_shared
        if self.is_attended:
            calls: bytes = self.deferred.data[: self.deferred.size] if self.deferred.size else b""
            self.deferred.size = 0
            self.after_kernel(calls)
        if failed:
            raise self.kernel_error()
        if self.call.result_type == REAL_RESULT:
            real: cython.double = 0
            memcpy(cython.address(real), cython.address(self.call.result), sizeof(real))
            return real
        return RESULT_TYPES[self.call.result_type](self.call.result)

    @cython.final
    @cython.cfunc
    def kernel_error(self) -> object:
        """Why the kernel failed, or could not be called."""
        argument: Argument
        position: int64_t
        error, self.interruption = self.interruption, None
        if self.call.lacks_memory:
            error, self.call.lacks_memory = error or MemoryError(), False
        try:
            for argument in self.arguments:
                argument.prepare()
        except MissingResourceError as missing:
            return missing
        return error or self.describe_failure(
            [self.call.sites[position] for position in range(self.call.depth)],
            [self.call.values[position] for position in range(FAILURE_VALUES)],
        )


@cython.final
@cython.no_gc_clear
@cython.cclass
class FunctionRunner(Runner):
    """Calls the kernel of a compiled function, which belongs to no world, one call at a time."""

    def __init__(self):
        self.call.deferred = cython.address(self.deferred)

    def call_kernel(
        self, kernel: size_t, context: size_t, arguments: size_t, handles_signals: cython.bint
    ) -> tuple:
        """Returns the Call's `result` and `result_type`, and the calls that were deferred.

        The result is 0 after a failure.
        """
        failed: cython.int
        self.call.depth = self.call.nesting = self.deferred.size = 0
        self.call.fuel, self.call.context = FUEL, cast(p_void, context)
        self.call.arguments = cast(pointer[p_void], arguments)
        self.call.runner = cast(p_void, self) if handles_signals else NULL
        with cython.nogil:
            failed = cast(Kernel, kernel)(cython.address(self.call))
        self.call.arguments = NULL
        calls: bytes = self.deferred.data[: self.deferred.size] if self.deferred.size else b""
        return 0 if failed else self.call.result, self.call.result_type, calls

    def failure(self) -> tuple:
        """What a signal's handler has raised, if anything; the trace; and the message's values."""
        position: int64_t
        error, self.interruption = self.interruption, None
        return (
            error,
            [self.call.sites[position] for position in range(self.call.depth)],
            [self.call.values[position] for position in range(FAILURE_VALUES)],
        )


def running_system() -> object:
    """The runner whose function this thread is in, or None."""
    return None if running == NULL else cast(Runner, running)
