"""What becomes of a system's exception."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from covey.ecs._core import Task
from covey.ecs.errors import blame

log = logging.getLogger("covey")

STRIKES = 3


@dataclass(frozen=True)
class Failure:
    system: str
    error: Exception
    task: Task | None = None


Policy: TypeAlias = Callable[[list[Failure]], None]


def in_linear_order(reported: list[tuple[Task, Exception]]) -> list[Failure]:
    ordered = sorted(reported, key=lambda failure: failure[0].position)
    return [Failure(task.runner.cursor.name, error, task) for task, error in ordered]


def failures_of(name: str, errors: list[Exception]) -> list[Failure]:
    """For exceptions from outside a schedule. `name` is for those that have blamed no system."""
    return [Failure(getattr(error, "_system", None) or name, error) for error in errors]


def raise_first(failures: list[Failure]) -> None:
    """Raise the first exception, and mention the others in it."""
    for failure in failures:
        blame(failure.error, failure.system)
    for system, kind in dict.fromkeys((each.system, type(each.error)) for each in failures[1:]):
        failures[0].error.add_note(f"{system} failed too, with {kind.__name__}.")
    raise failures[0].error


def isolate(failures: list[Failure]) -> None:
    """Log each exception, and switch off a system that keeps failing."""
    for failure in failures:
        blame(failure.error, failure.system)
        log.error("The system %s failed.", failure.system, exc_info=failure.error)
    for task, name in {failure.task: failure.system for failure in failures}.items():
        if task is not None and task.failures >= STRIKES:
            task.enabled, task.owner.is_halted = False, True
            log.error("The system %s failed %d times in a row, and is now disabled.", name, STRIKES)


POLICIES: dict[str, Policy] = {"raise": raise_first, "isolate": isolate}
