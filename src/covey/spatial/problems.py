"""The exceptions for what the native half of Grid reports."""

from collections.abc import Callable

from covey import AccessError
from covey.spatial._cells import PROBLEMS

ERRORS: dict[str, Callable[[], Exception]] = {
    "memory": MemoryError,
    "position": lambda: ValueError(
        "A Grid was given a position that is NaN or infinite. Check where it was computed."
    ),
    "size": lambda: ValueError(
        "A Grid was given a radius or half size below 0, or NaN. Use 0 or more."
    ),
    "cell size": lambda: ValueError(
        "A Grid's cell_size must be finite and above 0. The usual search radius is a good one."
    ),
    "dimensions": lambda: ValueError(
        "A Grid was given both Vec2 and Vec3 positions. Keep to one, or subclass Grid for a second."
    ),
    "changed": lambda: AccessError(
        "A Grid was changed during a loop over one of its searches. Change it after the loop."
    ),
}


def grid_error(problem: int) -> Exception:
    return ERRORS[PROBLEMS[problem]]()
