"""Finding the assets that nothing uses."""

import functools
from collections import defaultdict

from covey import World
from covey.assets.catalogue import Catalogue
from covey.assets.entry import AssetEntry, LoadState
from covey.assets.references import reference_count, references_to
from covey.ecs import holders
from covey.ecs.handle import Handle

CHECK_FRAMES = 60


def find_unused(catalogue: Catalogue, world: World) -> list[int]:
    """Those that were unused at the last check too, and have not been asked for since."""
    with catalogue.lock:
        entries = catalogue.entries
        in_use = _in_use(catalogue, world)
        spared = {number for number, entry in entries.items() if not entry.was_unused}
        kept = in_use | _with_all_they_keep(catalogue, spared - in_use)
        for entry in entries.values():
            entry.was_unused = entry.id not in in_use
        return sorted(entries.keys() - kept)


def recount_references(catalogue: Catalogue, entry: AssetEntry) -> None:
    """Call it when a file or a part has been given a value that its loader did not make."""
    whole = catalogue.entries[entry.whole or entry.id]
    if handles := [Handle.from_id(number) for number in whole.inner_references]:
        parts = [catalogue.entries[number].value for number in whole.parts.values()]
        whole.inner_references = references_to(handles, [whole.value, *parts])


def _in_use(catalogue: Catalogue, world: World) -> set[int]:
    circular = _referenced_only_in_circles(catalogue)
    held = holders.held_handles(world, catalogue.entries.keys() - circular)
    named = (e.id for e in catalogue.entries.values() if e.is_named and e.state is LoadState.LOADED)
    kept = held.union(named, catalogue.reading, catalogue.finished)
    in_use = _with_all_they_keep(catalogue, kept)
    if doubtful := circular - in_use:
        in_use |= _with_all_they_keep(catalogue, holders.stored_handles(world, doubtful))
    return in_use


def _referenced_only_in_circles(catalogue: Catalogue) -> set[int]:
    """The assets whose Handle objects are held only by the values of assets that they keep."""
    entries = catalogue.entries
    counts: dict[int, dict[int, int]] = defaultdict(dict)  # by the handle, and then by its holder
    for entry in entries.values():
        for number, count in entry.inner_references.items():
            counts[number][entry.id] = count
    kept_by = functools.cache(lambda number: _with_all_they_keep(catalogue, {number}))
    return {
        number
        for number, by_holder in counts.items()
        if number in entries
        and reference_count(number) == sum(by_holder.values())
        and by_holder.keys() <= kept_by(entries[number].whole or number)
    }


def _with_all_they_keep(catalogue: Catalogue, ids: set[int]) -> set[int]:
    kept: set[int] = set()
    fresh = list(ids)
    while fresh:
        number = fresh.pop()
        if number in kept or (entry := catalogue.entries.get(number)) is None:
            continue
        kept.add(number)
        fresh += [*entry.needs, *entry.parts.values(), entry.whole or number]
        if number in catalogue.finished:
            fresh += catalogue.finished[number].needed
    return kept
