"""Putting a save's resources into a world."""

from typing import Any

import numpy as np

from covey.ecs._core import Field, assign, field_values, from_values
from covey.ecs.world import World
from covey.scene.cargo import Cargo, IdMap, Rows
from covey.scene.misfit import Misfit, refusals


class ResourceUpdates:
    """One that the world has stays the same object, and keeps its transient fields."""

    def __init__(self, world: World, cargo: Cargo, ids: IdMap) -> None:
        self._world = world
        self._absent = cargo.absent
        self._values = []
        for rows in cargo.resources:
            try:
                self._values.append(value_of(rows, ids, world._slot_for(rows.cls).value))
            except Misfit as misfit:
                raise cargo.error(
                    f"In {rows.cls.__name__}{misfit.within}: {misfit.cause}"
                ) from None

    def apply(self, *, removes_absent: bool) -> None:
        for value in self._values:
            current = self._world._slot_for(type(value)).value
            if current is None:
                self._world.insert_resource(value)
                continue
            for each, item in zip(value.__schema__.fields, field_values(value), strict=True):
                if not each.options.transient:
                    assign(current, each.name, item)
        for cls in self._absent if removes_absent else ():
            self._world.remove_resource(cls)


def value_of(rows: Rows, ids: IdMap, current: Any = None) -> Any:
    """The one record in the rows. A field that they lack, and has no default, is `current`'s."""
    fields: tuple[Field, ...] = rows.cls.__schema__.fields
    if current is not None:
        for each, item in zip(fields, field_values(current), strict=True):
            if each.name not in rows.columns and not each.options.has_default:
                rows.columns[each.name] = _column_of(each, item)
    leaves, objects = rows.contents(ids)
    values = []
    with refusals():
        for each in fields:
            if each.type.has_object:
                values.append(objects[each.object_column][0])
            else:
                parts = [np.ravel(leaves[leaf.position])[0].item() for leaf in each.leaves]
                values.append(each.type.decode(*parts))
        return from_values(rows.cls, values)


def _column_of(field: Field, value: Any) -> Any:
    if field.type.has_object:
        return lambda _: [value]
    return [np.array([leaf]) for leaf in field.check(value)]
