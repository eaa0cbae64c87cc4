"""One hook of one type of script: its arguments, and calling it for many entities."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any

from covey.ecs._core import (
    Argument,
    CommandLog,
    Cursor,
    EventQueue,
    EventReader,
    Removed,
    Runner,
    place_of,
)
from covey.ecs.extensions import WorldExtension
from covey.ecs.observers import HandlerCommands
from covey.ecs.system import SystemFunction, SystemRunner
from covey.ecs.world import World
from covey.scripting.definition import FRAME_HOOKS, hook_of, signature_of
from covey.scripting.shared_events import SharedEvents

Call = Callable[..., Any]


@dataclass
class PassResult:
    """The errors and the commands that one pass over a hook has left, by entity."""

    errors: list[tuple[int, Exception]] = field(default_factory=list)
    commands: list[tuple[int, HandlerCommands]] = field(default_factory=list)
    refusal: Exception | None = None
    """Why there were no arguments, and so no calls."""

    def apply_commands(self, world: World, epoch: int) -> None:
        for entity, owed in self.commands:
            if world.epoch == epoch:  # After a restore, the ids in them mean nothing.
                # These are the commands of a `stop` that has set off this one.
                outer = HandlerCommands.taken_from(owed.runner)
                owed.put_back()
                try:
                    self.errors += [(entity, error) for error in owed.runner.apply_commands()]
                finally:
                    outer.put_back()


@dataclass
class HookTracer(WorldExtension):
    """Lets a tool trace each hook, which a Tracer cannot, since all run inside one system."""

    around: Callable[["Hook", SystemRunner], AbstractContextManager[object]] | None = None
    """It is entered for each pass."""


class _PassSystem(SystemFunction):
    """A system with the parameters of a hook, which calls `each_pass` with their values."""

    is_exclusive = True

    def __init__(self, signature: Call, name: str, each_pass: Call) -> None:
        super().__init__(signature, "one-off", name)
        self._each_pass = each_pass

    def interpreted(self, world: World, cursor: Cursor, arguments: list[Argument]) -> SystemRunner:
        call = self._each_pass
        for parameter, argument in zip(self.parameters.values(), arguments, strict=True):
            call = parameter.around(call, argument)
        return SystemRunner(self, world, cursor, call, arguments)


class Hook:
    """One hook of one type of script.

    A pass over all its scripts is one run of a World system, so all the calls have the same last
    run.
    """

    def __init__(self, world: World, cls: type, name: str) -> None:
        self.name = name
        self.label = f"{cls.__name__}.{name}"
        self.queues: list[EventQueue] = []
        """Those that it reads, once it has run."""
        self._world = world
        self._hook_tracer = world.extension(HookTracer)
        self.runner: SystemRunner | None = None
        self._shared: dict[str, SharedEvents] = {}
        self._next: tuple[Callable[[], Iterator[Any]], Call, PassResult]
        self.read(cls)

    def read(self, cls: type) -> None:
        """Take the hook as the class has it now. Its parameters are bound when it next runs."""
        self.function = hook_of(cls, self.name)
        self._cls = cls
        self._is_bound = False

    def check(self, cls: type) -> None:
        """Raise if this hook of that class has a parameter that cannot be supplied."""
        if (function := hook_of(cls, self.name)) is not None:
            _PassSystem(signature_of(cls, function), self.label, self._pass)

    def run(
        self, scripts: Callable[[], Iterator[Any]], through: Callable[[Call], Call] | None = None
    ) -> PassResult:
        """Call it for each script. References that `scripts()` makes have this hook's last run."""
        outcome = PassResult()
        call = self.function
        assert call is not None
        try:
            runner = self.runner if self.runner and self._is_bound else self._bind(call)
            call = runner.system.taking_values(call, first=1)
            self._next = scripts, call if through is None else through(call), outcome
            if self._hook_tracer.around is None:
                runner.run()
            else:
                with self._hook_tracer.around(self, runner):
                    runner.run()
        except Exception as error:
            outcome.refusal = error
        return outcome

    def bind(self) -> None:
        """Give it its arguments now, and not when it first runs."""
        if self.function is not None and not self._is_bound:
            self._bind(self.function)

    def _bind(self, function: Call) -> SystemRunner:
        """After a reload it goes on with its Locals, events and changes."""
        system = _PassSystem(signature_of(self._cls, function), self.label, self._pass)
        self.runner = system.bind(self._world, self.runner)
        self._is_bound = True
        self.queues = system.queues_read(self._world)
        return self.runner

    def _pass(self, *values: Any) -> None:
        (scripts, call, outcome), runner = self._next, self.runner
        assert runner is not None
        del self._next
        logs = [each for each in runner.arguments if isinstance(each, CommandLog)]
        if len(logs) > 1:  # Then there is only one to watch.
            others = [log.value for log in logs]
            values = tuple(others[0] if any(v is o for o in others) else v for v in values)
        if self.queues:
            call, values = self._with_events(runner, call, list(values))
        # One `stop` can set off another.
        outer = HandlerCommands.taken_from(runner) if logs else None
        try:
            _call_each(scripts(), call, values, runner, logs[0].calls if logs else (), outcome)
        except BaseException:
            for _, owed in outcome.commands:
                owed.put_back()
            runner.drop_commands()
            raise
        finally:
            if outer is not None:
                outer.put_back()

    def _with_events(
        self, runner: SystemRunner, call: Call, values: list[Any]
    ) -> tuple[Call, tuple[Any, ...]]:
        shared: list[SharedEvents] = []
        private: dict[int, EventQueue] = {}
        for at, (name, parameter) in enumerate(runner.system.parameters.items()):
            if isinstance(values[at], Removed) and not runner.cursor.marks[0]:
                # What was logged before its first run depends on when it was bound.
                values[at]._position = values[at]._position[1:] * 2
            elif isinstance(values[at], EventReader) and self.name in FRAME_HOOKS:
                events = self._shared.setdefault(name, SharedEvents())
                events.events, events.position = list(values[at]), 0
                shared += [events] if events.events else []
                values[at] = events
            elif isinstance(values[at], EventReader):  # A coroutine may go on reading it.
                private[at] = next(parameter.queues_read(self._world))

        def call_with_readers(script: Any, *_: Any) -> Any:
            for events in shared:
                events.position = 0
            for at, queue in private.items():
                values[at] = EventReader(queue, runner.cursor)
            return call(script, *values)

        return (call_with_readers, ()) if shared or private else (call, tuple(values))


def _call_each(
    scripts: Iterator[Any],
    call: Call,
    values: tuple[Any, ...],
    runner: Runner,
    queued: Sequence[Any],
    outcome: PassResult,
) -> None:
    count = len(values)
    first, second, third, *_ = *values, None, None, None
    for script in scripts:
        try:
            # A call with `*values` takes twice as long.
            if count == 0:
                call(script)
            elif count == 1:
                call(script, first)
            elif count == 2:
                call(script, first, second)
            elif count == 3:
                call(script, first, second, third)
            else:
                call(script, *values)
        except Exception as error:
            runner.drop_commands()
            outcome.errors.append((place_of(script)[1], error))
        if queued:
            outcome.commands.append((place_of(script)[1], HandlerCommands.taken_from(runner)))
