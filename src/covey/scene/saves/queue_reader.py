"""Giving a world the unread events and removals of a save."""

import numpy as np

from covey.reflect.errors import ConversionError
from covey.scene.saves.logic import SavedQueue, is_of_outside
from covey.scene.saves.reading import LogicContext


class QueueReader(LogicContext):
    def put_events(self, is_in_frame: bool) -> None:
        """Nobody has read anything until `put_systems` says otherwise."""
        world = self.world
        own = [queue for kind, queue in world._event_queues.items() if not is_of_outside(kind)]
        own += world._removal_queues.values()
        for queue in own:
            queue.set_state()
        for channel in world._channels:
            if channel._origin()[0] in own:
                channel._position = 0, 0
        for saved in self.logic.queues:
            with self._guarded(f"The events {saved.kind[0]} are"):
                self._put_queue(saved, is_in_frame)

    def _put_queue(self, saved: SavedQueue, is_in_frame: bool) -> None:
        world, kind = self.world, self.game.class_at(*saved.kind, None)
        role = getattr(getattr(getattr(kind, "__schema__", None), "options", None), "role", None)
        if role != ("component" if saved.is_of_removals else "event"):
            if saved.items:
                raise ConversionError("The game has no such class.")
            return
        queue = world._removals_of(kind) if saved.is_of_removals else world._queue_for(kind)
        end = saved.first + len(saved.items)
        queue.set_state(b"", end)
        if saved.is_of_removals:
            packed = np.array(saved.items, np.int64).reshape(len(saved.items)).tobytes()
            objects = {}
        else:
            events = [self._record(kind, each) for each in saved.items]
            queue.set_state(b"", saved.first)
            for event in events:
                queue.send(event)
            packed, _, _, objects = queue.state()
        ends = [min(each, end) for each in saved.ends]
        if is_in_frame and not self.logic.is_in_frame:  # They are not to age as this frame ends.
            ends[0] = saved.first
        queue.set_state(packed, saved.first, tuple(ends), objects)
        if self.logic.is_in_frame and not is_in_frame:
            was = queue.read_in_steps
            queue.read_in_steps = saved.is_held  # No reader may be bound yet.
            queue.end_frame(True)
            queue.read_in_steps = was
