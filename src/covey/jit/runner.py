"""Running a system as a kernel. The compiler and LLVM are imported only once one is wanted."""

import operator
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from covey.ecs._core import Argument, Cursor
from covey.ecs.parameters import QueryParameter
from covey.ecs.system import SystemFunction, SystemRunner
from covey.ecs.world import World
from covey.jit.deferral import DeferrableRunner
from covey.jit.laziness import LazyStopwatch, Stopwatch, is_eager

if TYPE_CHECKING:
    from covey.jit.system_kernel import SystemKernel

_value_of = operator.attrgetter("value")


class CompiledRunner(DeferrableRunner):
    def __init__(
        self,
        system: SystemFunction,
        fastmath: bool,
        world: World,
        cursor: Cursor,
        arguments: list[Argument],
    ) -> None:
        super().__init__(system, world, cursor, system.function, arguments)
        self._fastmath, self._world = fastmath, world
        self._begin()

    def _begin(self) -> None:
        self._kernel  # noqa: B018  It has the world keep stamps before any system is compiled.

    @cached_property
    def _kernel(self) -> "SystemKernel":
        from covey.jit.system_kernel import SystemKernel

        return SystemKernel(self, self._fastmath, self._world)

    def make_ready(self) -> None:
        if not self.is_deferred:
            self._kernel.catch_up(may_compile=True)

    def defer(self, may_interpret: bool) -> None:
        if self.is_native:
            self.make_ready()
        elif not self.is_deferred and not self._kernel.catch_up(may_compile=False):
            # The interpreter would not give the results of fast math.
            self.begin_deferral(Stopwatch(), may_interpret and not self._fastmath)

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

    stopwatch: LazyStopwatch

    def _begin(self) -> None:
        self.is_lazy = True
        self._counted = _arguments_with_work(self)
        self.begin_deferral(LazyStopwatch(), may_interpret=not is_eager())

    def make_ready(self) -> None:
        SystemRunner.make_ready(self) if self.is_deferred else super().make_ready()

    def defer(self, may_interpret: bool) -> None:
        self.make_ready()

    def work_ahead(self) -> Callable[[], object] | None:
        self._kernel.renew_views()
        return self._kernel.work_ahead(with_translation=True)

    def before_deferred_run(self) -> None:
        values = map(_value_of, self._counted)
        if not self._may_interpret or self.stopwatch.is_due(values, self.work_ahead):
            self._kernel.renew_views()  # Their shapes decide the kernel.
            self._kernel.catch_up(may_compile=True)
            self.end_deferral()


def _arguments_with_work(runner: SystemRunner) -> list[Argument]:
    """Beside a query for changes, the other queries are taken to be for looking things up."""
    pairs = list(zip(runner.system.parameters.values(), runner.arguments, strict=True))
    queries = {a: each.spec for each, a in pairs if isinstance(each, QueryParameter)}
    if not any(spec.reads_changes for spec in queries.values()):
        return runner.arguments
    return [a for a in runner.arguments if a not in queries or queries[a].reads_changes]
