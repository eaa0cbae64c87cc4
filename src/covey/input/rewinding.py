"""What a restore does to input that is on its way."""

from collections import deque

from covey.ecs.epochs import Rewindable
from covey.ecs.world import World
from covey.input.devices import InputHistory, resume_entry
from covey.input.gamepads import Gamepads
from covey.input.mouse import Mouse
from covey.input.queue import Entry, InputQueue


class WaitingInput(Rewindable):
    """What the game has queued goes back with it, but the player's hands do not.

    Those are caught up with through the queue, so that a recording has it too.
    """

    def __init__(self, world: World) -> None:
        self._world = world
        self._slot = world._slot_for(InputQueue)

    def capture(self) -> tuple[Entry, ...] | None:
        return None if self._slot.value is None else tuple(self._slot.value._waiting)

    def foresee(self, captured: tuple[Entry, ...] | None, errors: list[Exception]) -> None:
        world, queue = self._world, self._slot.value
        if captured is None or queue is None or not queue._has_player:  # A save leaves input alone.
            return
        if queue._waiting and queue._waiting[0][0] == "resume":  # The devices are rewound already.
            return
        devices = world.resource(InputHistory), world.resource(Mouse), world.resource(Gamepads)
        queue._waiting.appendleft(resume_entry(*devices))

    def rewind(self, captured: tuple[Entry, ...] | None) -> None:
        queue = self._slot.value
        if captured is None or queue is None or queue._has_player:
            return
        if type(queue._waiting) is deque:  # A replay's own queue has just what is to be applied.
            queue._waiting.clear()
            queue._waiting.extend(captured)
