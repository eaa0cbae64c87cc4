"""Moving components and other records to the classes that have replaced theirs."""

from typing import Any

import numpy as np

from covey import OnAdd, World
from covey.plugin import track_changes
from covey.reloading.columns import FieldColumn
from covey.reloading.conversion import RowConversion
from covey.reloading.descriptors import DescriptorsChange
from covey.reloading.set_aside import ONE_ROW, SetAside
from covey.tooling.world import filled_parts


class Migration:
    """Making it does all that can fail, and changes nothing."""

    def __init__(self, world: World, old: Any, new: Any, descriptors: DescriptorsChange) -> None:
        self._world, self._old, self._new = world, old, new
        self._conversion: RowConversion | None = None
        self._aside = world.extension(SetAside)
        self.notes: list[str] = []
        if parts := filled_parts(world, old):
            self._ids = np.concatenate([part.table.entities() for part in parts])
            columns = descriptors.columns_of_store(world, old, new)
            earlier = self._aside.get(self._aside.lineage(old))
            self._conversion = RowConversion(old, new, columns, self._ids, earlier)
            self._added = [p.stamps[1][: len(p.table)].copy() for p in parts if p.stamps]
            self.notes = self._conversion.notes

    def move(self) -> None:
        """No observer hears of it, and nothing counts as added. Call `fill` once all have moved."""
        world = self._world
        if world._is_tracked(self._old):
            track_changes(world, self._new)
        if self._conversion is not None:
            for entity in self._ids.tolist():
                world.insert(entity, self._conversion.first)
                world._take_plainly(entity, self._old)

    def fill(self) -> None:
        world, conversion, self._conversion = self._world, self._conversion, None
        arrival = OnAdd[self._old]  # type: ignore[name-defined]
        world._observers.subscribe(arrival, self._convert_straggler, None, 0, is_internal=True)
        self._aside.put(self._aside.lineage(self._new), conversion.asides if conversion else [])
        if conversion is None:
            return
        by_id = np.argsort(self._ids)
        for part in world._stores[self._new].parts:
            ids = part.table.entities()
            sources = by_id[np.searchsorted(self._ids, ids, sorter=by_id) % len(by_id)]
            rows = np.flatnonzero(self._ids[sources] == ids)  # Others have it as a requirement.
            sources = sources[rows]
            for position, leaf in enumerate(conversion.leaves):
                part.column(position)[rows] = leaf[sources] if np.ndim(leaf) else leaf
            for column, objects in zip(part.objects, conversion.objects, strict=True):
                for row, source in zip(rows.tolist(), sources.tolist(), strict=True):
                    column[row] = objects[source]
            if self._added:
                part.stamps[1][rows] = np.concatenate(self._added)[sources]
        del self._ids, self._added

    def _convert_straggler(self, added: OnAdd[Any]) -> None:
        """A running function may still have a value of the old class, and insert it later."""
        record = self._world.get(added.entity, self._old)
        columns = {
            each.name: FieldColumn.of_record(each, record) for each in record.__schema__.fields
        }
        value = RowConversion(self._old, self._new, columns, ONE_ROW, []).first
        self._world._take_plainly(added.entity, self._old)
        self._world.insert(added.entity, value)
