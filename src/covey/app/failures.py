"""What becomes of a system's exception."""

import logging

from covey.ecs._core import Task
from covey.ecs.errors import blame

log = logging.getLogger("covey")

STRIKES = 3


def raise_first(failures: list[tuple[Task, Exception]]) -> None:
    """Raise the exception that is first in the linear order, and mention the others in it."""
    (_, first), *others = sorted(failures, key=lambda failure: failure[0].position)
    for task, error in failures:
        blame(error, task.runner.cursor.name)
    for task, error in others:
        first.add_note(f"{task.runner.cursor.name} failed too, with {type(error).__name__}.")
    raise first


def isolate(failures: list[tuple[Task, Exception]]) -> None:
    """Log each exception, and switch off a system that keeps failing."""
    for task, error in failures:
        blame(error, task.runner.cursor.name)
        log.error("The system %s failed.", task.runner.cursor.name, exc_info=error)
    for task in dict.fromkeys(task for task, _ in failures):
        if task.failures >= STRIKES:
            task.enabled = False
            log.error(
                "The system %s failed %d times in a row, and is now disabled.",
                task.runner.cursor.name,
                STRIKES,
            )
