"""What a game reads from outside its world, other than input and assets."""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar, get_args

from covey import World
from covey.plugin import WorldExtension
from covey.tooling.world import mistakes

Plain: TypeAlias = bool | int | float | str | None
T = TypeVar("T", bound=Plain)


class Outside(WorldExtension):
    """Where a world gets values from outside the game: a recorder or a replayer steps in here."""

    def __init__(self) -> None:
        self.ask: Callable[[Callable[[], Any]], Any] = operator.call


def recorded(world: World, read: Callable[[], T]) -> T:
    """What `read()` returns. A recording keeps that, and its replay gets it without the call.

    It is for the real clock, a fresh seed, or whether a file exists.
    """
    if not isinstance(world, World):
        raise mistakes.wrong_type("recorded", "a World first", world)
    if not callable(read):
        raise mistakes.wrong_type("recorded", "a function", read, "Pass it without calling it.")

    def read_plain() -> T:
        if type(value := read()) not in get_args(Plain):
            raise TypeError(
                f"recorded keeps a bool, int, float, str or None, not {mistakes.shown(value)}. "
                "Convert it, for instance with json.dumps."
            )
        return value

    answer: T = world.extension(Outside).ask(read_plain)
    return answer
