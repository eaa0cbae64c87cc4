"""The base of the classes that each look for one kind of finding."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import TYPE_CHECKING, ClassVar

from covey.diagnostics.check.finding import Finding, Severity, SourceLine
from covey.diagnostics.check.runnables import Runnable

if TYPE_CHECKING:
    from covey.diagnostics.check.tracer import CheckTracer


class Inspection(ABC):
    """It watches one world, and must leave the game's results as they would have been."""

    code: ClassVar[str]

    def __init__(self, watch: CheckTracer) -> None:
        self.watch = watch
        self.world = watch.world
        self.limits = watch.limits
        self.sources = watch.sources

    def meet(self, runnable: Runnable) -> None:  # noqa: B027
        """Once for each, before the schedule in which it first may run."""

    def before(self, runnable: Runnable) -> None:  # noqa: B027
        """It is about to run. The hooks of scripts run within the turn of their system."""

    def after(self, runnable: Runnable) -> None:  # noqa: B027
        """It has run."""

    def after_commands(self, runnable: Runnable) -> None:  # noqa: B027
        """Its commands have been applied."""

    def end_frame(self) -> None:  # noqa: B027
        """The frame is over, and old events have been dropped."""

    @abstractmethod
    def findings(self) -> Iterator[Finding]: ...

    def finding(
        self,
        severity: Severity,
        place: SourceLine,
        system: str | None,
        message: str,
        fix: str,
        example: str = "",
        **numbers: float,
    ) -> Finding:
        return Finding(self.code, severity, place, system, message, fix, example, numbers)
