"""Putting one object in the place of another, throughout a world."""

from typing import Any

from covey import World
from covey.ecs._core import Record
from covey.reflect.substitution import Substitution


def substitute(world: World, replacements: dict[int, Any], others: list[Any]) -> None:
    """`replacements` has each new object by the id of the old one, which `others` may hold too."""
    substitution = Substitution(replacements)
    for store in world._stores.values():
        for column in (column for part in store.parts for column in part.kept):
            column[:] = map(substitution.of, column)
    slots = [*world._slots.values(), *world._local_slots]
    marks = [slot.marks for slot in slots]
    roots = [*(slot.value for slot in slots), *others]
    roots += [queue.state()[-1] for queue in world._event_queues.values()]
    roots += [dict(each.objects()) for each in world._rewindables]
    substitution.of([each for each in roots if not _is_only_numbers(each)])
    substitution.finish()
    for slot, own in zip(slots, marks, strict=True):
        slot.marks = own


def _is_only_numbers(value: Any) -> bool:
    return isinstance(value, Record) and not vars(type(value))["__schema__"].kept_count
