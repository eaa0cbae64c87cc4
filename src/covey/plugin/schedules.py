"""Running schedules from a plugin that drives a sub-app of its own, as the renderer does."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial

from covey.app.app import App
from covey.app.failures import Failure, raise_first
from covey.app.schedules import Schedules
from covey.schedule.labels import Schedule

ErrorTest = Callable[[Exception], bool]


def has_started(app: App) -> bool:
    """Return whether the app has begun its first frame."""
    return app._frame.has_started


def schedule_runner(app: App, schedule: Schedule) -> Callable[[], None]:
    """Add a schedule to the app, and return a function that runs it.

    Unlike `World.run_schedule`, the function looks nothing up, and checks no access.
    """
    return partial(app._schedules.run, app._schedules.to_change(schedule, "schedule_runner"))


def failure_filter(app: App, *others: App) -> Callable[[ErrorTest], AbstractContextManager[None]]:
    """Return a context manager, which takes a test of exceptions, for the systems of these apps.

    Within it, an exception that passes the test is raised, and no system is logged or disabled for
    it. Other exceptions go to the failure policy of the first app.
    """
    return partial(_raising, [each._schedules for each in (app, *others)])


@contextmanager
def _raising(apps: list[Schedules], test: ErrorTest) -> Iterator[None]:
    policies = [each.on_failure for each in apps]

    def on_failure(failures: list[Failure]) -> None:
        (raise_first if any(test(each.error) for each in failures) else policies[0])(failures)

    try:
        for each in apps:
            each.on_failure = on_failure
        yield
    finally:
        for each, policy in zip(apps, policies, strict=True):
            each.on_failure = policy
