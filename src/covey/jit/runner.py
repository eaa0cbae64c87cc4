"""Running a system as a kernel. The compiler and LLVM are imported only once one is wanted."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Protocol

from covey.ecs._core import Argument, Cursor
from covey.ecs.parameters import QueryParameter
from covey.ecs.system import SystemFunction, SystemRunner
from covey.ecs.world import World
from covey.jit import laziness
from covey.jit.deferral import DeferrableRunner

if TYPE_CHECKING:
    from covey.jit.system_kernel import SystemKernel


class CompileOptions(Protocol):
    fastmath: bool
    patience: float
    """The seconds for which a lazy system is interpreted."""


class CompiledRunner(DeferrableRunner):
    def __init__(
        self,
        system: SystemFunction,
        options: CompileOptions,
        world: World,
        cursor: Cursor,
        arguments: list[Argument],
    ) -> None:
        super().__init__(system, world, cursor, system.function, arguments)
        self._options, self._world = options, world
        self._begin()

    def _begin(self) -> None:
        self._kernel  # noqa: B018  It has the world keep stamps before any system is compiled.

    @cached_property
    def _kernel(self) -> "SystemKernel":
        from covey.jit.system_kernel import SystemKernel

        return SystemKernel(self, self._options.fastmath, self._world)

    def make_ready(self) -> None:
        if not self.is_deferred:
            self._kernel.catch_up(may_compile=True)

    def defer(self, may_interpret: bool, ask_for_kernel: Callable[[], bool]) -> None:
        if self.is_native:
            self.make_ready()
        elif not self._kernel.catch_up(may_compile=False):
            # The interpreter would not give the results of fast math.
            self.begin_deferral(may_interpret and not self._options.fastmath)
        if self.is_deferred:
            ask_for_kernel()

    def work_ahead(self) -> Callable[[], object] | None:
        return self._kernel.work_ahead()

    def describe_failure(self, trace: list[int], values: list[int]) -> BaseException:
        return self._kernel.describe_failure(trace, values)

    def before_kernel(self) -> None:
        self._kernel.before_kernel()

    def after_kernel(self, calls: bytes) -> None:
        self._kernel.after_kernel(calls)


class LazyRunner(CompiledRunner):
    """Runs a system in the interpreter until it is worth compiling.

    It is scheduled as an interpreted system throughout, so nothing can tell when it changes.
    """

    _ask_for_kernel: Callable[[], bool] | None = None
    _has_asked = False

    def _begin(self) -> None:
        self.is_lazy = True
        self._counted = _arguments_with_work(self)
        self.begin_deferral(may_interpret=not laziness.is_switched_off())

    def make_ready(self) -> None:
        SystemRunner.make_ready(self) if self.is_deferred else super().make_ready()

    def defer(self, may_interpret: bool, ask_for_kernel: Callable[[], bool]) -> None:
        self._ask_for_kernel = ask_for_kernel
        self.make_ready()

    def compile_now(self) -> None:
        self._kernel.catch_up(may_compile=True)
        self._options.patience = laziness.SECONDS_BEFORE_KNOWN_KERNEL
        self.end_deferral()

    def before_deferred_run(self) -> None:
        stopwatch, ask = self.stopwatch, self._ask_for_kernel
        if (
            not self._may_interpret
            or laziness.item_count([each.value for each in self._counted])
            > laziness.MOST_LAZY_ITEMS
        ):
            self.compile_now()
        elif self._has_asked:
            pass
        elif stopwatch.recurring > self._options.patience:
            self._has_asked = ask is not None and ask()
            if not self._has_asked:
                self.compile_now()
        elif ask is not None:
            stopwatch.seconds = max(
                stopwatch.longest, stopwatch.seconds - laziness.UNNOTICED_SECONDS
            )


def _arguments_with_work(runner: SystemRunner) -> list[Argument]:
    """Beside a query for changes, the other queries are taken to be for looking things up."""
    pairs = list(zip(runner.system.parameters.values(), runner.arguments, strict=True))
    queries = {a: each.spec for each, a in pairs if isinstance(each, QueryParameter)}
    if not any(spec.reads_changes for spec in queries.values()):
        return runner.arguments
    return [a for a in runner.arguments if a not in queries or queries[a].reads_changes]
