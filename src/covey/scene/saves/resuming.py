"""A save of a running game that is loaded before the app's first frame.

It has all the entities that Startup made, but none of the observers, assets and plain resources.
So Startup runs, with the loaded game set aside, and that then replaces the world once more.
"""

from collections.abc import Callable
from typing import Any

from covey.app.frame import Frame
from covey.ecs._core import Part, Table, field_values
from covey.ecs.copying import Copier
from covey.ecs.world import World
from covey.scene.loading.payload import Group, Payload, Rows
from covey.scene.loading.replacing import emptied
from covey.scene.saves.storing import allocator_of, sparse_tables


def count_states_as_entered(world: World, payload: Payload) -> None:
    frame: Frame | None = world._extensions.get(Frame)
    if frame is not None and payload.is_of_running_game:
        frame.count_as_entered(rows.cls for rows in payload.resources)


def outlast_start_up(world: World, payload: Payload, put_back: Callable[[Payload], object]) -> bool:
    """Whether the payload, which has just replaced the world, will be put back after Startup."""
    found: Frame | None = world._extensions.get(Frame)
    if found is None or found.has_started or not payload.is_of_running_game:
        return False
    frame, file, absent = found, payload.file, payload.absent
    kinds = [rows.cls for rows in payload.resources]

    def start_up_aside() -> None:
        if frame.has_started:  # The `start` of a class system loaded it.
            return
        aside = _contents_of(world, file, kinds)
        aside.absent = [kind for kind in absent if not world.has_resource(kind)]
        start_up, *entries = frame.capture()
        frame.rewind([start_up])
        with emptied(world, Payload(file, 1, [])):
            pass
        try:
            frame.start()
        finally:
            frame.rewind([*frame.capture(), *entries])
            put_back(aside)

    frame.before_start = start_up_aside
    return True


def _contents_of(world: World, file: str, resources: list[Any]) -> Payload:
    """The world as it is, since the game may have changed it after loading."""
    payload = Payload(file, world._issued, [_group_of(world, table) for table in world._tables[1:]])
    payload.extras = [_group_of(world, table) for table in sparse_tables(world)]
    payload.allocator = allocator_of(world)
    payload.children = world._hooks.links.in_order()
    payload.births = None if world._births is None else world._births.copy()
    payload.beside = {world._observers: world._observers.capture()}
    copier = Copier()  # Startup could change them in place.
    for kind in filter(world.has_resource, resources):
        pairs = zip(kind.__schema__.fields, field_values(world.resource(kind)), strict=True)
        values = {f: copier.value(v, f.label.__str__) for f, v in pairs if not f.options.transient}
        payload.resources.append(Rows.of_values(kind, 1, {f: [v] for f, v in values.items()}))
    return payload


def _group_of(world: World, table: Table) -> Group:
    met = frozenset(world._required_by([part.component for part in table.parts]))
    return Group(table.entities().copy(), [_rows_of(part) for part in table.parts], met)


def _rows_of(part: Part) -> Rows:
    fields = part.component.__schema__.fields
    objects = {f: part.objects[f.object_column][:] for f in fields if f.type.has_object}
    rows = Rows.of_values(part.component, len(part.table), objects)
    for each in (each for each in fields if each not in objects):
        rows.columns[each.name] = [part.column(leaf.position).copy() for leaf in each.leaves]
    return rows
