"""Interpreted systems that are slow, and that would compile as they stand."""

import types
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from covey import Snapshot, compiled
from covey.diagnostics.check.finding import Finding, Severity
from covey.diagnostics.check.inspection import Inspection
from covey.diagnostics.check.runnables import Runnable
from covey.diagnostics.check.tracer import CheckTracer
from covey.tooling.compiler import KernelProgram
from covey.tooling.systems import SystemFunction, SystemRunner, run_once

_TRIALS = 7


@dataclass
class _Sample:
    """The world just before one of a system's slow turns."""

    snapshot: Snapshot
    seconds: float
    key: str
    """Of its code, and of the values of the globals that it reaches."""


class Compilable(Inspection):
    """Times in the run only pick the candidates. Each is then compiled, and timed afresh.

    That restores snapshots, so this must be the last to be asked for its findings.
    """

    code = "would-compile"

    def __init__(self, watch: CheckTracer) -> None:
        super().__init__(watch)
        self._recent: dict[Runnable, list[float]] = {}
        self._samples: dict[Runnable, _Sample] = {}
        self._hot_runs: Counter[Runnable] = Counter()
        self._start = 0.0

    def meet(self, runnable: Runnable) -> None:
        function = _function_of(runnable)
        is_plain = isinstance(function, types.FunctionType) and not (
            {"__covey_backend__", "__wrapped__"} & vars(function).keys()
        )
        is_system = not (runnable.is_condition or runnable.is_one_off or runnable.runner.exclusive)
        if runnable.is_users and is_plain and is_system:
            self._recent[runnable] = [0.0] * 3

    def before(self, runnable: Runnable) -> None:
        if runnable in self._recent:
            seconds, sample = min(self._recent[runnable]), self._samples.get(runnable)
            if seconds >= self.limits.hot_run and (sample is None or seconds > 2 * sample.seconds):
                try:
                    key = sample.key if sample else KernelProgram([_function_of(runnable)]).key
                    self._samples[runnable] = _Sample(self.world.snapshot(), seconds, key)
                except (
                    Exception
                ):  # It names what cannot be compiled, or the world cannot be copied.
                    del self._recent[runnable]
            self._start = self.limits.clock()

    def after(self, runnable: Runnable) -> None:
        if runnable in self._recent:
            seconds = self.limits.clock() - self._start
            self._recent[runnable] = [*self._recent[runnable][1:], seconds]
            self._hot_runs[runnable] += seconds >= self.limits.hot_run

    def findings(self) -> Iterator[Finding]:
        for runnable, sample in self._samples.items():
            is_hot = self._hot_runs[runnable] >= max(
                self.limits.recurring_frames, runnable.runs // 4
            )
            if is_hot and (times := self._compare(runnable, sample)):
                slow, fast = times
                gain = slow / max(fast, 1e-9)
                if slow >= self.limits.hot_run and gain >= self.limits.worthwhile_gain:
                    yield self.finding(
                        Severity.NOTE,
                        self.sources.of_function(runnable.code),
                        runnable.name,
                        f"{runnable.name} takes {slow * 1000:.2f} ms a run. It compiles as it "
                        f"stands, and then takes {fast * 1000:.3f} ms with the same result: "
                        f"{gain:,.0f} times as fast.",
                        "Compile it.",
                        f"@compiled\ndef {runnable.code.co_name}(...):",
                        seconds=slow,
                        compiled_seconds=fast,
                    )

    def _compare(self, runnable: Runnable, sample: _Sample) -> tuple[float, float] | None:
        """The seconds of a run, interpreted and compiled, if the results are the same."""
        old = runnable.runner.system.function
        new: Any = compiled(_function_of(runnable))
        if isinstance(old, types.MethodType):
            new = types.MethodType(new, old.__self__)
        try:
            if KernelProgram([_function_of(runnable)]).key != sample.key:
                return None  # A global has changed, and compiled code would not see that.
            runner = SystemFunction(new, name=runnable.name).bind(self.world, runnable.runner)
            runner.make_ready()
            if not runner.is_native:
                return None
            slow, expected = self._try(runnable.runner, sample.snapshot)
            fast, result = self._try(runner, sample.snapshot)
        except Exception:  # Mostly a CompileError. Whatever it is, there is no gain to promise.
            return None
        return (slow, fast) if result == expected else None

    def _try(self, runner: SystemRunner, snapshot: Snapshot) -> tuple[float, object]:
        world, clock, times = self.world, self.limits.clock, []
        for _ in range(_TRIALS):
            world.restore(snapshot)
            runner.make_ready()
            start = clock()
            runner.run()
            times.append(clock() - start)
        world.restore(snapshot)
        run_once(runner, world)
        return min(times), (world.checksum(), [len(queue.packed()) for queue in world._queues])


def _function_of(runnable: Runnable) -> Any:
    function = runnable.runner.system.function
    return getattr(function, "__func__", function)
