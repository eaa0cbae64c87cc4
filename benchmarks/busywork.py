"""Systems that only compute, for as long as they are told to."""

import time
import types
from collections.abc import Callable
from typing import Any

from benchmarks.bodies import DELTA
from benchmarks.race import Scale
from covey import App, ResMut, Resource, Update


class Work(Resource):
    """Each system has a subclass of its own, so that none conflict."""

    steps: int
    value: float = 0.5


def churn(value: float, steps: int) -> float:
    """The logistic map. Each step needs the last, and one too few gives quite another result."""
    for _ in range(steps):
        value = 3.9 * value * (1.0 - value)
    return value


def new_work(name: str) -> type[Work]:
    return types.new_class(name, (Work,))


def system_for(kind: Any) -> Callable[..., None]:
    def busy(work: ResMut[kind]) -> None:
        work.value = churn(work.value, work.steps)

    return busy


def steps_per_millisecond(scale: Scale, mode: Callable[[Any], Any]) -> float:
    """Of a `system_for` that `mode` has compiled, or has left as it is."""
    with App(threads=1).add_systems(Update, mode(system_for(Work))) as app:
        return calibrate(scale, app)


def calibrate(scale: Scale, app: App) -> float:
    """The `Work.steps` per millisecond of this app's frame, measured in frames of about 2 ms."""
    if scale.is_tiny:
        return 50.0
    rate = 50.0
    for _ in range(8):  # A busy spell only ever makes it seem slower, so the best rate counts.
        steps = round(2 * rate)
        app.insert_resource(Work(steps))
        rate = max(rate, steps / min(_frame_milliseconds(app) for _ in range(30)))
    return rate


def _frame_milliseconds(app: App) -> float:
    start = time.perf_counter()
    app.update(DELTA)
    return (time.perf_counter() - start) * 1000
