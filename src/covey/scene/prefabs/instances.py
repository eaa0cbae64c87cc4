"""Spawning scenes that are assets: under a SceneRoot, as a prefab, or at the top level."""

import os
from typing import Any

import numpy as np

from covey import (
    App,
    AssetError,
    ChildOf,
    Commands,
    Component,
    Entity,
    EventReader,
    First,
    SceneError,
    World,
)
from covey.assets import AssetFreed, AssetLoaded, AssetPlugin, AssetServer, Handle, PublishAssets
from covey.ecs import mistakes
from covey.ecs.errors import DeadParentError
from covey.plugin import EVERY_MODE, raise_first
from covey.plugin.entities import despawn_each
from covey.scene.components import Origin, SceneMember, SceneRoot, SpawnedScene
from covey.scene.loading.payload import Ids
from covey.scene.prefabs.asset import Scene, SceneLoader
from covey.scene.prefabs.library import Fitted, Library, log

SceneSource = Handle[Scene] | str | os.PathLike[str]


def add_scene_assets(app: App) -> None:
    app.require_plugin(AssetPlugin)
    app.world.resource(AssetServer).add_loader(SceneLoader())
    app.add_systems(First, spawn_scenes, after=PublishAssets, order=-1e9, modes=EVERY_MODE)


def spawn_now(world: World, source: SceneSource) -> Ids:
    """Add a scene's entities at the top level, reading the file now if that has not been done."""
    return _fitted(world, source).blueprint.place(world)


def check_now(world: World, source: SceneSource) -> None:
    """Raise the SceneError that `spawn_now` would."""
    _fitted(world, source)


def spawn_prefab(
    target: Commands | World, prefab: SceneSource, *components: Component | tuple[Any, ...]
) -> Entity:
    """Spawn an instance of a prefab, given by its handle or its asset path, and return its root.

    The components go on the root, in the place of the prefab's. The file is read and checked when
    it is first needed. With Commands, all but returning the id waits for the next sync point.
    """
    if not isinstance(target, Commands | World):
        raise mistakes.wrong_type("spawn_prefab", "Commands or a World first", target)
    if not isinstance(prefab, Handle | str | os.PathLike):
        raise mistakes.wrong_type("spawn_prefab", "the handle or the path of a prefab", prefab)
    world = target if isinstance(target, World) else target._world
    values = world._checked_values(components)
    if isinstance(target, World):
        fitted = _fitted(world, prefab)  # If it fails, no id has been used up.
        root = Entity(world._reserve_batch(1)[0])
        _spawn_prefab(world, fitted, root, values)
    else:
        root = target._log.reserve()
        target._queue((_spawn_prefab, (world, prefab, root, values), (root,)))
    return root


def _spawn_prefab(
    world: World, prefab: SceneSource | Fitted, root: Entity, values: tuple[Any, ...]
) -> None:
    try:
        baked = (prefab if isinstance(prefab, Fitted) else _fitted(world, prefab)).prefab
        for each in values:
            if type(each) is ChildOf:
                world._hooks._check_alive(each.parent)
    except BaseException:
        world._release([root])
        raise
    template = baked.template

    def extras(row: int, ids: list[int]) -> tuple[Any, ...]:
        if row == template.root:
            return (*values, Origin(None, template, root, row))
        return (Origin(None, None, root, row),)

    baked.spawn(world, extras, root)


def _fitted(world: World, source: SceneSource) -> Fitted:
    server = world.resource(AssetServer)
    try:
        handle = source if isinstance(source, Handle) else server.load(source, Scene)
        entry = server._entry_of(handle, "spawn_prefab", Scene)
        entry.check_kind(Scene)
        if entry.value is None and handle.path is not None:
            server.load_now(handle.path, Scene)
    except AssetError as error:
        raise SceneError(str(error)) from None
    if not isinstance(entry.value, Scene):
        raise SceneError(str(entry.error))
    version = world.extension(Library).version_of(world, handle, entry.value)
    if version.fitted is None:
        raise SceneError(version.error)
    version.log_error()
    return version.fitted


def spawn_scenes(
    world: World, loaded: EventReader[AssetLoaded], freed: EventReader[AssetFreed]
) -> None:
    """Give each SceneRoot the children that its scene has now. This system runs in `First`."""
    for gone in freed:
        world.extension(Library).forget(gone.handle)
    reloaded = [event.handle._id for event in loaded if event.reloaded]
    errors: list[Exception] = []
    tried: set[Entity] = set()
    while roots := [root for root in _out_of_date(world, reloaded) if root not in tried]:
        tried.update(roots)  # What these spawn may have roots of its own.
        reloaded = []
        _respawn(world, roots, errors)
    raise_first(errors)


def _out_of_date(world: World, reloaded: list[int]) -> list[Entity]:
    found: list[int] = []
    store = world._stores.get(SceneRoot)
    for part in store.parts if store else ():
        marks = [each for each in part.table.parts if each.component is SpawnedScene]
        if marks and len(part.table):
            wanted = part.column(0)
            is_stale = wanted != marks[0].column(0)
            if reloaded:
                is_stale |= np.isin(wanted, reloaded)
            found += part.table.entities()[is_stale].tolist()
    return list(map(Entity, found))


def _respawn(world: World, roots: list[Entity], errors: list[Exception]) -> None:
    members: dict[Entity, list[Entity]] | None = None
    for root in roots:
        if not (world.has(root, SceneRoot) and world.has(root, SpawnedScene)):
            continue  # It was in a scene that has just been replaced.
        handle = world.get(root, SceneRoot).scene
        spawned = world.get(root, SpawnedScene).scene
        fitted = None if handle is None else _ready(world, handle, is_reload=handle == spawned)
        if fitted is None and handle is not None:
            continue
        if spawned is not None:
            members = _members_by_root(world) if members is None else members
            despawn_each(world, members.get(root, []), errors)
        if not world.has(root, SpawnedScene):
            continue
        world.get(root, SpawnedScene).scene = handle
        try:
            if fitted is not None and not _is_in_itself(world, root):
                _spawn_under(world, fitted, root)
        except DeadParentError:
            pass
        except Exception as error:
            errors.append(error)


def _ready(world: World, handle: Handle[Scene], is_reload: bool) -> Fitted | None:
    """None while it loads, or has no good version; or if this reload was bad."""
    entry = world.resource(AssetServer)._entry_of(handle, "SceneRoot", Scene)
    entry.check_kind(Scene)
    if not isinstance(entry.value, Scene):
        return None
    version = world.extension(Library).version_of(world, handle, entry.value)
    version.log_error()
    return None if version.error and is_reload else version.fitted


def _spawn_under(world: World, fitted: Fitted, root: Entity) -> None:
    member, top = (SceneMember(root),), (SceneMember(root), ChildOf(root))
    parent_of = fitted.scene.template.parent_of
    fitted.scene.spawn(world, lambda row, _: top if parent_of(row) is None else member)


def _members_by_root(world: World) -> dict[Entity, list[Entity]]:
    members: dict[Entity, list[Entity]] = {}
    for entity, member in world.query(Entity, SceneMember):
        members.setdefault(member.root, []).append(entity)
    return members


def _is_in_itself(world: World, root: Entity) -> bool:
    chain, above = [world.get(root, SceneRoot).scene], root
    while world.has(above, SceneMember):
        above = world.get(above, SceneMember).root
        if not world.has(above, SpawnedScene):
            break
        chain.insert(0, world.get(above, SpawnedScene).scene)
        if chain[0] == chain[-1]:
            cycle = " -> ".join(str(each and each.path) for each in chain)
            log.error("A SceneRoot stays empty, since the scenes form a cycle: %s.", cycle)
            return True
    return False
