"""Running a game's set-up beside a saved game, which has all that the set-up would spawn."""

from collections.abc import Callable
from typing import Any

import numpy as np

from covey import Snapshot, World
from covey.ecs._core import Field, Record, assign
from covey.ecs.copying import WorldRecorder
from covey.ecs.external import is_lasting_resource
from covey.plugin import WorldExtension, field_values
from covey.reflect.descriptor import DESCRIPTORS, Mutable
from covey.scene.saves.logic import is_of_outside
from covey.scene.saves.reading import fill_like


class StartupRerun(WorldExtension):
    """Whether the set-up of a loaded game is being run again."""

    def __init__(self) -> None:
        self.is_under_way = False
        """What the set-up makes of the world is to be undone, so it is no game to save."""


def rerun_startup(
    world: World, set_up: Callable[[], object], is_state: Callable[[type], bool]
) -> list[tuple[object, object]]:
    """Run the set-up, and undo what it does to the entities and to the resources that are state.

    Its observers, assets and other resources stay. If it has replaced a resource, its object is
    the one that gets the contents back. The result has each earlier object with that later one.
    """
    recorder = WorldRecorder(world)
    recorder.in_place, recorder.on_failure = True, lambda value, error: None
    kinds = {kind for kind in world._slots if is_lasting_resource(kind) and is_state(kind)}
    for kind, slot in world._slots.items():
        spared = _spared_fields(slot.value, kind in kinds).values()
        for value in spared if isinstance(slot.value, Record) or kind in kinds else [slot.value]:
            recorder.keep(value)
    snapshot, replaced = Snapshot(world, recorder), []
    rerun = world.extension(StartupRerun)
    was, rerun.is_under_way = rerun.is_under_way, True
    try:
        set_up()
    finally:
        rerun.is_under_way = was
        made = {kind: slot.value for kind, slot in world._slots.items()}
        fields = {kind: _spared_fields(value, kind in kinds) for kind, value in made.items()}
        outside = {q: q.state() for kind, q in world._event_queues.items() if is_of_outside(kind)}
        positions = {
            each: each._position for each in world._channels if each._origin()[0] in outside
        }
        snapshot._restore_after_set_up(world)
        for queue, state in outside.items():
            queue.set_state(*state)
        for channel, position in positions.items():
            channel._position = position
        for kind, value in made.items():
            slot = world._slots[kind]
            if value is not slot.value and _goes_on_with(value, slot.value, kind in kinds):
                replaced += [(slot.value, value)] * (slot.value is not None)
                marks = slot.marks
                slot.put(value)
                slot.marks = marks if kind in kinds else slot.marks
            marks = slot.marks
            for field, item in fields[kind].items() if slot.value is not None else ():
                assign(slot.value, field.name, item)
            slot.marks = marks
    return replaced


def _goes_on_with(made: Any, restored: Any, is_state: bool) -> bool:
    """Whether the slot is to have the object that the set-up left in it, which is made ready."""
    if not is_state:
        return True
    if made is None or restored is None or not isinstance(DESCRIPTORS[type(made)], Mutable):
        return False
    fill_like(made, restored)
    return True


def _spared_fields(value: Any, is_state: bool) -> dict[Field, Any]:
    if not isinstance(value, Record):
        return {}
    pairs = zip(vars(type(value))["__schema__"].fields, field_values(value), strict=True)
    return {
        field: item.copy() if field.type.is_buffer and isinstance(item, np.ndarray) else item
        for field, item in pairs
        if (field.options.transient or not is_state) and not DESCRIPTORS[type(value)].is_outside
    }
