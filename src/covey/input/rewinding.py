"""What a restore or a load does to input."""

from collections import deque
from typing import Any, NamedTuple

from covey import World
from covey.input.clipboard import Clipboard
from covey.input.devices import InputHistory, resume_entry
from covey.input.gamepads import Gamepads
from covey.input.mouse import Mouse
from covey.input.queue import Entry, InputQueue
from covey.plugin import Rewindable, resource_slot


class _CapturedQueue(NamedTuple):
    waiting: tuple[Entry, ...]
    outdated: int


class RewoundInput(Rewindable):
    """What the game has queued goes back with it, but what the player holds down does not.

    The devices catch up with the player through the queue, so that a recording has it too.
    """

    def __init__(self, world: World) -> None:
        self._world = world
        self._slot = resource_slot(world, InputQueue)
        self._outdated = 0  # how many entries were waiting when a save was last loaded

    def capture(self) -> _CapturedQueue | None:
        queue = self._slot.value
        return None if queue is None else _CapturedQueue(tuple(queue._waiting), self._outdated)

    def foresee(self, captured: _CapturedQueue | None, errors: list[Exception]) -> None:
        if captured is not None:  # A scene, or a save without input, leaves the devices alone.
            self._note_real_devices()

    def rewind(self, captured: _CapturedQueue | None) -> None:
        if (queue := self._slot.value) is None:
            return
        self._outdated = len(queue._waiting) if captured is None else captured.outdated
        if captured is not None:
            self._replace_waiting(captured.waiting, len(queue._waiting))
            if (clipboard := self._world.resource(Clipboard))._wants_copy:
                clipboard._wants_copy = False  # The player may have copied something else since.

    def to_save(self) -> Any:
        from covey.input.saving import saved_input  # It needs msgspec, which is slow to import.

        return None if self._slot.value is None else saved_input(self._world)

    def from_save(self, state: Any) -> None:
        from covey.input.saving import checked_input, put_input

        if self._slot.value is None:
            return
        saved, checked = checked_input(state), InputQueue()
        checked.replay(saved.waiting)
        self._note_real_devices()
        put_input(self._world, saved)
        self._replace_waiting(tuple(checked._waiting), self._outdated)

    def _note_real_devices(self) -> None:
        world, queue = self._world, self._slot.value
        if queue is None or not queue.has_window:
            return
        if queue._waiting and queue._waiting[0][0] == "resume":  # The devices are rewound already.
            return
        devices = world.resource(InputHistory), world.resource(Mouse), world.resource(Gamepads)
        queue._waiting.appendleft(resume_entry(*devices))

    def _replace_waiting(self, entries: tuple[Entry, ...], count: int) -> None:
        """Put the entries in the place of the first `count` that wait."""
        queue = self._slot.value
        # A replay's own queue has just what is to be applied.
        if not queue.has_window and type(queue._waiting) is deque:
            later = list(queue._waiting)[count:]
            queue._waiting.clear()
            queue._waiting.extend([*entries, *later])
