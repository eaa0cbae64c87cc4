"""Loading a game for a tool that will run it."""

from collections.abc import Iterator
from contextlib import contextmanager

from covey.app.app import App
from covey.ecs.errors import ScheduleError


@contextmanager
def refusing_to_run() -> Iterator[None]:
    """A game that ran itself while loading would ignore every option, and might never end."""

    def refuse(app: App) -> int:
        raise ScheduleError(
            "The game calls run() while it is being loaded, but `covey run` does that itself. "
            'Put the call under `if __name__ == "__main__":`.'
        )

    run = App.run
    App.run = refuse  # type: ignore[method-assign, assignment]
    try:
        yield
    finally:
        App.run = run  # type: ignore[method-assign]
