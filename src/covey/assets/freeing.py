"""Finding the assets that nothing uses, and dropping them."""

from collections import Counter

from covey.assets.catalogue import Catalogue
from covey.assets.entry import Entry
from covey.assets.references import reference_count
from covey.ecs import holders
from covey.ecs._core import values_with_handles
from covey.ecs.world import World

CHECK_FRAMES = 60


def free_unused(catalogue: Catalogue, world: World) -> list[Entry]:
    """Drop those that were unused at the last check too, and not asked for since."""
    with catalogue.lock:
        entries = catalogue.entries
        in_use = _with_all_they_keep(
            catalogue, _held(entries, world) | catalogue.reading.keys() | catalogue.finished.keys()
        )
        spared = {number for number, entry in entries.items() if not entry.was_unused}
        kept = in_use | _with_all_they_keep(catalogue, spared - in_use)
        for entry in entries.values():
            entry.was_unused = entry.id not in in_use
        freed = [entries.pop(number) for number in sorted(entries.keys() - kept)]
        for entry in freed:
            catalogue.files.forget(entry.id)
        return freed


def _held(entries: dict[int, Entry], world: World) -> set[int]:
    inner: Counter[int] = Counter()
    for entry in entries.values():
        if entry.inner_references:
            inner.update(entry.inner_references)
    only_inner = {number for number, count in inner.items() if reference_count(number) == count}
    held = holders.held_handles(world, entries.keys() - only_inner)
    return held | _stored(world, only_inner) if only_inner else held


def _stored(world: World, ids: set[int]) -> set[int]:
    """As `held_handles`, but a Python reference does not count."""
    stored = set(holders._in_values(values_with_handles()))
    for column in holders._columns(world):
        stored.update(column[1:][column[1:] != column[:-1]].tolist(), column[:1].tolist())
    return ids & stored


def _with_all_they_keep(catalogue: Catalogue, ids: set[int]) -> set[int]:
    kept, fresh = set(), list(ids)
    while fresh:
        number = fresh.pop()
        if number in kept or (entry := catalogue.entries.get(number)) is None:
            continue
        kept.add(number)
        fresh += [*entry.needs, *entry.parts.values(), entry.whole or 0]
        if number in catalogue.finished:
            fresh += catalogue.finished[number].needed
    return kept
