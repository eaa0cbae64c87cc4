"""The order of the steps by which a snapshot or a save replaces a world's contents."""

import _signal  # The wrappers in `signal` make enums, and take ten times as long.

import cython
from cython import cast

from covey.ecs.errors import raise_first
from covey.resumable.unawaited import hush, unhush

if not cython.compiled:
    from .bulk import begin_epoch
    from .command_log import CommandLog
    from .memory import pause_collector, resume_collector
    from .storage import Storage

SIGINT = cython.declare(object, _signal.SIGINT)
get_handler = cython.declare(object, _signal.getsignal)
set_handler = cython.declare(object, _signal.signal)


@cython.final
@cython.cclass
class new_epoch:
    """The `with` block gets a world with no rows and no waiting commands, and must fill it.

    What it adds to the list is kept until the world is whole, so that no `__del__` runs before.
    Neither the collector nor Ctrl-C gets to see half a world. Ctrl-C comes afterwards.
    Python does not warn of the coroutines in the old contents that the game had yet to await.
    """

    world: Storage
    tables: list
    captured: object  # by Rewindable
    errors: list
    garbage: list
    handler: object  # of Ctrl-C, while another stands in for it
    interrupts: list
    was_collecting: cython.bint
    filters: list  # of warnings, for `unhush`

    def __cinit__(self, world: Storage, tables: list, captured: object):
        self.world, self.tables, self.captured = world, tables, captured
        self.errors, self.interrupts = [], []

    def __enter__(self) -> list:
        self.filters = hush()
        try:
            self.begin()
        except BaseException:
            unhush(self.filters)
            raise
        return self.garbage

    @cython.cfunc
    def begin(self) -> cython.int:
        for each in list(self.world._rewindables):
            each.foresee(self.captured.get(each), self.errors)
        for each in list(self.world._rewindables):
            each.end_epoch(self.errors)
        self.hold_interruptions()
        try:
            self.empty_world()
        except BaseException:
            self.allow_interruptions()
            raise
        return 0

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        try:
            self.end(kind is None)
        finally:
            unhush(self.filters)

    @cython.cfunc
    def end(self, is_filled: cython.bint) -> cython.int:
        try:
            if not is_filled:
                return 0
            for each in list(self.world._rewindables):
                each.rewind(self.captured.get(each))
        finally:
            self.allow_interruptions()
        self.garbage.clear()
        if self.errors:
            raise_first(self.errors)
        return 0

    def __call__(self, *arguments: object) -> None:
        """Note a Ctrl-C for later. This object stands in for the signal's handler."""
        self.interrupts.append(arguments)

    @cython.cfunc
    def empty_world(self) -> cython.int:
        self.garbage = begin_epoch(self.world, self.tables)
        for reference in self.world._logs.keyrefs():
            log = reference()
            if log is not None:
                self.garbage.extend(cast(CommandLog, log).calls)
                log.set_state()
        self.world._stray_commands.clear()
        self.world._hooks.links.set_state()
        return 0

    @cython.cfunc
    def hold_interruptions(self) -> cython.int:
        handler = get_handler(SIGINT)
        if callable(handler):
            try:
                set_handler(SIGINT, self)
                self.handler = handler
            except ValueError:  # This is not the main thread, so Ctrl-C does not come here.
                pass
        self.was_collecting = pause_collector()
        self.world.is_changing_epoch = True
        return 0

    @cython.cfunc
    def allow_interruptions(self) -> cython.int:
        self.world.is_changing_epoch = False
        resume_collector(self.was_collecting)
        if self.handler is not None:
            set_handler(SIGINT, self.handler)
            for arguments in self.interrupts:
                self.handler(*arguments)
        return 0
