"""What becomes of a script's exception."""

from collections.abc import Callable, Sequence

from covey.app.failures import log
from covey.ecs.entity import Entity
from covey.ecs.errors import blame, raise_first


class Reports:
    """Logs errors, or else raises the first as the outermost `with` block ends."""

    def __init__(self, are_isolated: Callable[[], bool]) -> None:
        self.are_isolated = are_isolated
        self._errors: list[Exception] = []
        self._depth = 0

    @property
    def are_waiting(self) -> bool:
        return bool(self._errors)

    def add(self, source: str, error: Exception) -> None:
        blame(error, source)
        if self.are_isolated():
            log.error("The script %s failed.", source, exc_info=error)
        else:
            self._errors.append(error)

    def add_of_coroutines(self, errors: list[Exception]) -> None:
        """Each names its script already."""
        for error in errors:
            if self.are_isolated():
                log.error("A coroutine of a script failed.", exc_info=error)
            else:
                self._errors.append(error)

    def __enter__(self) -> None:
        self._depth += 1

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self._depth -= 1
        if self._errors and not self._depth:
            errors, self._errors = self._errors, []
            if kind is None:
                raise_first(errors)


def named(label: str, entities: Sequence[int]) -> str:
    others = f" and {len(entities) - 1:,} more" if len(entities) > 1 else ""
    return f"{label} of {Entity(entities[0])!r}{others}"
