"""Putting a save's resources into a world."""

from typing import Any

import numpy as np

from covey import State, Time, World
from covey.app.frame import FrameRunner
from covey.ecs._core import Field, assign, from_values
from covey.ecs.descriptors import blank_of
from covey.ecs.external import is_lasting_resource
from covey.plugin import field_values
from covey.reflect.absent import Absent
from covey.reflect.errors import ConversionError, refusals
from covey.reflect.graphs import Undecoded
from covey.reflect.unknown import Unknown
from covey.scene.loading.payload import IdMap, Payload, Rows
from covey.scene.loading.registry import name_in_files
from covey.scene.saves.stand_ins import is_stand_in


class ResourceUpdates:
    """One that the world has stays the same object, and keeps its transient fields."""

    def __init__(self, world: World, payload: Payload, ids: IdMap) -> None:
        self._world = world
        # An app cannot run without these, whatever world the file is of.
        absent = [*payload.absent, *_brought_by_later_play(world, payload)]
        self._absent = [c for c in absent if not issubclass(c, Time | State)]
        self._values = []
        for rows in payload.resources:
            try:
                self._values.append(value_of(rows, ids, world._slot_for(rows.cls).value))
            except ConversionError as problem:
                raise payload.error(
                    f"In {name_in_files(rows.cls)}{problem.within}: {problem.cause}"
                ) from None
        self._payload = payload
        if (logic := payload.logic) is not None and (remainder := payload.remainder) is not None:
            for name, plain in logic.logic.resources.items():
                try:
                    with logic.decoder.attempt():
                        value = logic.decoder.whole(plain, Any)
                    if type(value) is Unknown:
                        raise ConversionError("Its class is not known.")
                except ConversionError as problem:
                    remainder.resources[name] = Undecoded(plain, logic.decoder)
                    payload.warnings[
                        f"The resource {name} is kept, and will be saved again. {problem.cause}"
                    ] = None
                else:
                    payload.plain_resources += [value] * (
                        type(value) is not Absent and value is not None
                    )

    def apply(self, *, removes_absent: bool) -> None:
        names = {name_in_files(type(value)) for value in self._values}
        for cls in list(filter(is_stand_in, self._world._slots)) if names or removes_absent else ():
            if removes_absent or name_in_files(cls) in names:  # It was kept for an earlier file.
                self._world.remove_resource(cls)
        for value in self._values:
            current = self._world._slot_for(type(value)).value
            if current is None:
                self._world.insert_resource(value)
                continue
            for each, item in zip(value.__schema__.fields, field_values(value), strict=True):
                if not each.options.transient:
                    assign(current, each.name, item)
        if self._payload.logic is not None:
            self._payload.logic.decoder.commit()
        for value in self._payload.plain_resources:
            self._world.insert_resource(value)
        for cls in self._absent if removes_absent else ():
            self._world.remove_resource(cls)


def _brought_by_later_play(world: World, payload: Payload) -> list[type]:
    """The saved world had not met these resources yet, so the save does not list them as absent.

    One that the set-up makes is another matter: the game has gained it since, and needs it.
    """
    frame: FrameRunner | None = world.find_extension(FrameRunner)
    if frame is None or payload.logic is None or not payload.is_of_running_game:
        return []
    return [
        kind
        for kind in frame.resources_met_in_play()
        if is_lasting_resource(kind) and payload.logic.logic.marks_of(kind) is None
        if kind not in payload.resource_types
    ]


def value_of(rows: Rows, ids: IdMap, current: Any = None) -> Any:
    """The one record in the rows. A field that they lack, and has no default, is `current`'s."""
    fields: tuple[Field, ...] = rows.cls.__schema__.fields
    lacking = [f for f in fields if not (f.name in rows.columns or f.options.has_default)]
    if current is None:
        own = {each: [blank_of(each)] for each in lacking if each.options.transient}
    else:
        own = {f: [v] for f, v in zip(fields, field_values(current), strict=True) if f in lacking}
    if own:
        rows = Rows(rows.cls, 1, rows.columns | Rows.of_values(rows.cls, 1, own).columns)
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
