"""Calling one system."""

import cython
from cython import NULL, cast, p_void, pointer, size_t, sizeof
from cython.cimports.covey.ecs.core.layout import FAILURE_VALUES, Call, Kernel, Ticks
from cython.cimports.libc.stdint import int64_t, uint32_t
from cython.cimports.libc.stdlib import free

from covey.ecs import mistakes

if not cython.compiled:
    from .matching import Matcher
    from .memory import resized
    from .query import Query
    from .storage import Storage


@cython.final
@cython.cclass
class Cursor:
    """Somebody who reads changes, and how far they have read."""

    name = cython.declare(object, visibility="readonly")
    ticks: Ticks
    __weakref__: object

    def __cinit__(self, world: Storage, name: object):
        self.name = name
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
        """Called before each run."""
        return 0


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


@cython.no_gc_clear
@cython.cclass
class Runner:
    """A system bound to a world: a Python function, or a C function pointer, and its arguments."""

    cursor = cython.declare(Cursor, visibility="readonly")
    arguments = cython.declare(list, visibility="readonly")
    world: Storage
    function: object
    exclusive: cython.bint
    values: tuple
    kernel: Kernel
    call: Call
    tracked_count: int64_t  # of the world, at the last `make_ready`

    def __init__(
        self, world: Storage, cursor: Cursor, function: object, arguments: list, exclusive: bool
    ):
        self.world = world
        self.cursor = cursor
        self.function = function
        self.arguments = arguments
        self.exclusive = exclusive
        self.values = (None,) * len(arguments)
        self.tracked_count = -1

    def __dealloc__(self):
        free(self.call.arguments)

    def make_ready(self) -> None:
        """Do what is slow ahead of a run. It is called again when another type gets stamps."""
        self.tracked_count = self.world.tracked_count

    def use_kernel(self, address: size_t) -> None:
        """Call this C function in place of the Python one. The subclass describes its failures."""
        self.call.arguments = cast(
            pointer[p_void], resized(self.call.arguments, len(self.arguments) * sizeof(p_void))
        )
        position: cython.Py_ssize_t
        for position in range(len(self.arguments)):
            self.call.arguments[position] = cast(Argument, self.arguments[position]).address
        self.call.ticks = cython.address(self.cursor.ticks)
        self.kernel = cast(Kernel, address)

    @cython.ccall
    def run(self) -> object:
        """Run the system once, and return its result."""
        world: Storage = self.world
        if self.tracked_count != world.tracked_count:
            self.make_ready()
        world.check_idle()
        stale: cython.bint = False
        position: cython.Py_ssize_t
        for position in range(len(self.arguments)):
            argument: Argument = cast(Argument, self.arguments[position])
            argument.prepare()
            stale = stale or self.values[position] is not argument.value
        if stale:
            self.values = tuple([argument.value for argument in self.arguments])
        open_loops: int64_t = world.open_loops
        try:
            return self.run_alone() if self.exclusive else self.run_with_own_tick()
        finally:
            if world.open_loops > open_loops:
                world.end_loops()

    @cython.ccall
    def ask(self) -> cython.bint:
        """Run a condition."""
        answer = self.run()
        if answer is None:
            raise mistakes.no_answer(self.cursor.name)
        return answer

    @cython.final
    @cython.cfunc
    def run_with_own_tick(self) -> object:
        tick: uint32_t = self.world.next_tick()
        self.cursor.ticks.this_run = tick
        try:
            if self.kernel == NULL:
                return self.function(*self.values)
            return self.run_kernel()
        finally:
            self.cursor.ticks.last_run = self.cursor.ticks.this_run
            self.cursor.ticks.this_run = 0

    @cython.final
    @cython.cfunc
    def run_alone(self) -> object:
        """A World system writes with the world's tick, so its own comes after the run."""
        outer: Cursor = self.world._exclusive
        self.world._exclusive = self.cursor
        try:
            return self.function(*self.values)
        finally:
            self.world._exclusive = outer
            self.cursor.ticks.last_run = self.world.next_tick()

    @cython.final
    @cython.cfunc
    def run_kernel(self) -> object:
        failed: cython.int
        position: int64_t
        self.call.depth = self.call.result = 0
        self.world.in_kernel = True
        with cython.nogil:
            failed = self.kernel(cython.address(self.call))
        self.world.in_kernel = False
        if failed:
            raise self.describe_failure(
                [self.call.sites[position] for position in range(self.call.depth)],
                [self.call.values[position] for position in range(FAILURE_VALUES)],
            )
        return self.call.result != 0
