"""Keeping the entities of each TileMap in step with its map."""

import copy
import logging
import math
from typing import Any

import numpy as np

from covey import (
    ChildOf,
    Entity,
    Local,
    Mut,
    OnAdd,
    OnLoad,
    Query,
    Removed,
    Res,
    Time,
    World,
    external,
)
from covey.assets import AssetServer, Handle
from covey.math import Vec2
from covey.plugin import raise_first
from covey.scene import Persistent
from covey.scene.documents.reader import despawn_each
from covey.sprite import Sprite
from covey.tilemap.colliders import TileColliders
from covey.tilemap.components import MapMember, SpawnedMap, TileMap
from covey.tilemap.map import Map
from covey.tilemap.members import Members

_log = logging.getLogger("covey")


@external
class LastSweep:
    """The epoch in which members were last checked for having a map."""

    epoch: int | None = None


def bind_new_map(event: OnAdd[TileMap], world: World) -> None:
    """So that a map which has loaded can be edited at once."""
    if world.has(event.entity, TileMap) and world.has(event.entity, SpawnedMap):
        _bind(world, event.entity)


def bind_loaded_map(event: OnLoad[TileMap], world: World) -> None:
    """A save has all that the map has spawned, but not the Map itself."""
    if world.has(event.entity, SpawnedMap):
        _bind(world, event.entity, is_loading=True)


def spawn_maps(world: World, removed: Removed[TileMap], sweep: Local[LastSweep]) -> None:
    """Give each TileMap the layers and the objects that its map has now."""
    errors: list[Exception] = []
    if list(removed) or sweep.epoch != world.epoch:
        epoch = world.epoch
        _remove_orphans(world, errors)
        sweep.epoch = epoch
    for root in [entity for entity, _, _ in world.query(Entity, TileMap, SpawnedMap)]:
        try:
            if world.has(root, TileMap):  # An observer of another map may have removed it.
                _update(world, root, errors)
        except Exception as error:
            errors.append(error)
    raise_first(errors)


def animate_tiles(time: Res[Time], maps: Query[Mut[SpawnedMap]]) -> None:
    for spawned in maps:
        spawned.time += time.delta


def members_of(world: World, root: Entity) -> list[Entity]:
    return [entity for entity, member in world.query(Entity, MapMember) if member.root == root]


def _bind(world: World, root: Entity, *, is_loading: bool = False) -> Map | None:
    tilemap, spawned = world.get(root, TileMap), world.get(root, SpawnedMap)
    if (handle := tilemap.map) is None:
        return None
    server = world.resource(AssetServer)
    entry = server._entry_of(handle, "TileMap", Map)
    entry.check_kind(Map)
    is_from_save = spawned.map == handle and spawned.data is None
    # A saved game had it already, and bodies would fall through a floor that came late.
    is_needed = is_from_save or (spawned.map is None and world.has(root, TileColliders))
    if is_needed and entry.value is None and entry.error is None and handle.path is not None:
        server.load_now(handle.path, Map)
    if not isinstance(data := entry.value, Map):
        return None
    if is_from_save:
        _put_back(world, root, SpawnedMap, "data", data)
    if is_from_save or is_loading:
        _put_back(world, root, TileMap, "_loaded", (handle, data))
    elif not (tilemap.is_loaded and tilemap.data is data):
        tilemap._loaded = handle, data
    return data


def _put_back(world: World, root: Entity, kind: Any, name: str, value: object) -> None:
    """Fill an object field that a save lacks. The saved game had it, so it is no change."""
    column = kind.__schema__.by_name[name].object_column
    for part in world._stores[kind].parts:
        for row in np.flatnonzero(part.table.entities() == root):
            part.objects[column][row] = value


def _update(world: World, root: Entity, errors: list[Exception]) -> None:
    data = _bind(world, root)
    tilemap, spawned = world.get(root, TileMap), world.get(root, SpawnedMap)
    if data is None:  # The old map stays while the new one loads.
        if tilemap.map is None and spawned.map is not None:
            despawn_each(world, members_of(world, root), errors)
            if world.has(root, TileMap):
                world.insert(root, SpawnedMap())
    elif spawned.data is not data or _layout_of(spawned) != _layout_of(tilemap):
        try:
            _respawn(world, root, copy.copy(tilemap), errors)
        except KeyboardInterrupt:
            if world.has(root, SpawnedMap):  # NaN equals no layout, so it is spawned anew.
                world.get(root, SpawnedMap).layer_spacing = math.nan
            raise
    elif spawned.filter is not tilemap.filter:
        sheets = set(data._sheets.values())
        for sprite, member in world.query(Sprite, MapMember):
            if member.root == root and sprite.image in sheets:
                sprite.filter = tilemap.filter
        spawned.filter = tilemap.filter


def _layout_of(settings: TileMap | SpawnedMap) -> tuple[Handle[Map] | None, Vec2, float, bool]:
    return settings.map, settings.anchor, settings.layer_spacing, settings.parallax


def _respawn(world: World, root: Entity, settings: TileMap, errors: list[Exception]) -> None:
    if not np.isfinite([*settings.anchor, settings.layer_spacing]).all():
        raise ValueError(f"The anchor and the layer_spacing of {root}'s TileMap must be finite.")
    if world.get(root, SpawnedMap).data is not settings.data:
        for problem in settings.data.problems:
            _log.warning("In %r: %s", settings.map and settings.map.path, problem)
    despawn_each(world, members_of(world, root), errors)
    if not world.has(root, TileMap):
        return
    world.insert(root, SpawnedMap(*_layout_of(settings), settings.filter, data=settings.data))
    if settings._edited not in (None, settings.map):
        tilemap = world.get(root, TileMap)
        tilemap._edits = tilemap._edited = None
    events = Members(world, root, settings).spawn()
    before, epoch = _living(world), world.epoch
    try:
        for event in events:
            try:
                if world.is_alive(getattr(event, "entity", root)):
                    world.trigger(event, root)
            except Exception as error:
                errors.append(error)
            if world.epoch != epoch:  # An observer's command has loaded or restored a game.
                return
        _mark_new_members(world, root, before)
    except KeyboardInterrupt:  # They have to go when the map is spawned anew.
        if world.epoch == epoch:
            _mark_new_members(world, root, before)
        raise


def _mark_new_members(world: World, root: Entity, before: np.ndarray) -> None:
    """What the observers of a map have spawned belongs to it."""
    for entity in np.setdiff1d(_living(world), before).tolist():
        if not _is_persistent(world, entity):
            world.insert(entity, MapMember(root))


def _is_persistent(world: World, entity: Entity) -> bool:
    while not world.has(entity, Persistent):
        link = world.try_get(entity, ChildOf)
        if link is None or world.has(link.parent, TileMap):  # What is below a map goes with it.
            return False
        entity = link.parent
    return True


def _living(world: World) -> np.ndarray:
    return np.concatenate([table.entities() for table in world._tables[1:]])


def _remove_orphans(world: World, errors: list[Exception]) -> None:
    while orphans := [
        entity
        for entity, member in world.query(Entity, MapMember)
        if not world.has(member.root, TileMap)
    ]:
        despawn_each(world, orphans, errors)
    for root in [entity for entity, _ in world.query(Entity, SpawnedMap)]:
        if not world.has(root, TileMap):
            world.remove(root, SpawnedMap)
