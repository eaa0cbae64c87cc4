"""Running schedules from a plugin that drives a sub-app of its own, as the renderer does."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial

from covey.app.app import App
from covey.app.failures import Failure, raise_first
from covey.app.schedules import Schedules
from covey.schedule.labels import Schedule

__all__ = ["failure_filter", "schedule_function", "system_names"]

ErrorTest = Callable[[Exception], bool]


def schedule_function(app: App, schedule: Schedule) -> Callable[[], None]:
    """Add a schedule to the app, and return a function that runs it.

    Unlike `World.run_schedule`, the function looks nothing up, and checks no access.
    """
    return partial(app._schedules.run, app._schedules.to_change(schedule, "schedule_function"))


def system_names(app: App, schedule: Schedule) -> list[str]:
    """Return the names of the systems that a schedule has now, in the order they were added."""
    found = app._schedules.by_label.get(schedule)
    return [] if found is None else [entry.name for entry in found.entries]


def failure_filter(app: App, *others: App) -> Callable[[ErrorTest], AbstractContextManager[None]]:
    """Return a context manager, which takes a test of exceptions, for the systems of these apps.

    Within it, an exception that passes the test is raised, and no system is logged or disabled for
    it. Other exceptions go to the failure policy of the first app.
    """
    return partial(_Raising, [each._schedules for each in (app, *others)])


class _Raising:
    """It is entered in each frame, so it is no generator."""

    def __init__(self, apps: list[Schedules], test: ErrorTest) -> None:
        self._policies, self._test = [(each, each.on_failure) for each in apps], test

    def __enter__(self) -> None:
        for app, _ in self._policies:
            app.on_failure = self._on_failure

    def __exit__(self, *exception: object) -> None:
        for app, policy in self._policies:
            app.on_failure = policy

    def _on_failure(self, failures: list[Failure]) -> None:
        is_raised = any(self._test(each.error) for each in failures)
        (raise_first if is_raised else self._policies[0][1])(failures)
