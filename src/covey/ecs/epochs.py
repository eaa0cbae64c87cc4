"""An epoch ends when all of a world's contents are replaced, by a snapshot or by a save."""

from __future__ import annotations

import gc
import signal
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from covey.ecs._core import Table, begin_epoch
from covey.ecs.errors import AccessError, raise_first

if TYPE_CHECKING:
    from covey.ecs.world import World


class Rewindable:
    """State that is kept beside a world, and has to go back with it. See `World._rewindables`."""

    def capture(self) -> Any:
        return None

    def foresee(self, captured: Any, errors: list[Exception]) -> None:
        """Comes first, and gets what `rewind` will. Users' code may run, as in `end_epoch`."""

    def end_epoch(self, errors: list[Exception]) -> None:
        """The world is still as it was. Users' code may run, and its exceptions go to `errors`."""

    def rewind(self, captured: Any) -> None:
        """The world is as it will be. It gets None if nothing was captured, as from a save."""


def check_can_end_epoch(world: World, action: str) -> None:
    world._check_structure(action)
    if world._observers.is_firing:
        raise AccessError(
            f"An observer cannot {action} the world, since the change that it hears of is still "
            "under way. Send an event, and do it in a system."
        )


@contextmanager
def new_epoch(
    world: World, tables: list[Table], captured: Mapping[Rewindable, Any]
) -> Iterator[list[Any]]:
    """The block gets a world with no rows and no waiting commands, and must fill it.

    What it adds to the list is kept until the world is whole, so that no `__del__` runs before.
    """
    errors: list[Exception] = []
    for each in list(world._rewindables):
        each.foresee(captured.get(each), errors)
    for each in list(world._rewindables):
        each.end_epoch(errors)
    with _undisturbed():
        garbage = begin_epoch(world, tables)
        for log in world._logs:
            garbage.append(log.calls[:])
            log.set_state()
        world._stray_commands.clear()
        world._hooks.links.set_state()
        yield garbage
        for each in list(world._rewindables):
            each.rewind(captured.get(each))
    garbage.clear()
    raise_first(errors)


@contextmanager
def _undisturbed() -> Iterator[None]:
    """Neither the collector nor Ctrl-C gets to see half a world. Ctrl-C comes afterwards."""
    is_main = threading.current_thread() is threading.main_thread()
    handler = signal.getsignal(signal.SIGINT) if is_main else None
    held_back: list[tuple[Any, ...]] = []
    was_collecting = gc.isenabled()
    if callable(handler):
        signal.signal(signal.SIGINT, lambda *arguments: held_back.append(arguments))
    gc.disable()
    try:
        yield
    finally:
        if was_collecting:
            gc.enable()
        if callable(handler):
            signal.signal(signal.SIGINT, handler)
            for arguments in held_back:
                handler(*arguments)
