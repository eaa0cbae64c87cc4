"""Keeping the entities of each ModelRoot in step with its model."""

from typing import Any

import numpy as np

from covey import (
    AssetError,
    Changed,
    ChildOf,
    Component,
    Entity,
    Local,
    Name,
    OnAdd,
    Or,
    Query,
    With,
    Without,
    World,
    external,
)
from covey.assets import Assets, AssetServer, Handle
from covey.gltf.components import ModelMember, ModelNodes, ModelRoot, ModelSpawned
from covey.gltf.members import Member
from covey.gltf.model import Model
from covey.gltf.player import AnimatedNode, HeldWeights, Playhead
from covey.mesh import Mesh3D, MorphWeights, Skin
from covey.plugin import raise_first
from covey.plugin.entities import DeadParentError, ReservedEntities, despawn_each


@external
class LastLook:
    """When all roots were last compared with their models."""

    at: tuple[int, int] | None = None


def load_saved_model(event: OnAdd[ModelNodes], world: World) -> None:
    """A saved game needs its model in the next frame. Format 1 does not list its assets."""
    nodes = world.try_get(event.entity, ModelNodes)
    if nodes is not None and nodes._model is not None and (path := nodes._model.path):
        server = world.resource(AssetServer)
        if world.resource(Assets[Model]).get(nodes._model) is None and not server.error(
            nodes._model
        ):
            server.load_now(path, Model)


def spawn_models(
    world: World,
    changed: Query[Entity, With[ModelRoot], Or[Changed[ModelRoot], Changed[ModelNodes]]],
    abandoned: Query[Entity, With[ModelNodes], Without[ModelRoot]],
    look: Local[LastLook],
) -> None:
    """Give each ModelRoot the entities that its model has now."""
    errors: list[Exception] = []
    for root in list(abandoned):
        _despawn_members(world, root, errors)
        if world.has(root, ModelNodes):
            world.remove(root, ModelNodes)
    now = world.resource(AssetServer).revision, world.epoch
    if look.at != now or len(changed):
        look.at, tried = None, set[Entity]()
        while roots := [each for each in _out_of_date(world) if each not in tried]:
            tried.update(roots)  # Observers may spawn more.
            for root in roots:
                try:
                    _respawn(world, root, errors)
                except DeadParentError:
                    pass
                except Exception as error:
                    errors.append(error)
        look.at = now
    raise_first(errors)


def _out_of_date(world: World) -> list[Entity]:
    found: list[int] = []
    models = world.resource(Assets[Model])
    tables: Any = world.query(Entity, ModelRoot, ModelNodes).blocks()
    for entities, roots, nodes in tables:
        handles, places = np.unique(roots.model, return_inverse=True)
        digests = np.array([_digest_of(models, each) for each in handles.tolist()])[places]
        is_stale = (roots.model != nodes._model) | (digests != nodes._digest)
        found += entities[is_stale & (digests >= 0)].tolist()
    return list(map(Entity, found))


def _digest_of(models: Assets[Model], handle: int) -> int:
    """-1 until it has loaded, so that an old model stays meanwhile."""
    if not handle:
        return 0
    try:
        model = models.get(Handle.from_id(handle))
    except AssetError:  # It has another type, which spawning reports.
        return 0
    return -1 if model is None else model._digest


def _despawn_members(world: World, root: Entity, errors: list[Exception]) -> None:
    if (nodes := world.try_get(root, ModelNodes)) is not None:
        despawn_each(world, list(nodes._entities.values()), errors)


def _respawn(world: World, root: Entity, errors: list[Exception]) -> None:
    if (wanted := world.try_get(root, ModelRoot)) is None:
        return
    handle, model = wanted.model, None
    if handle is not None and (model := world.resource(Assets[Model]).get(handle)) is None:
        return
    _despawn_members(world, root, errors)
    if not world.is_alive(root):
        return
    if world.has(root, Playhead):
        world.insert(root, Playhead())
    if not isinstance(model, Model):
        world.insert(root, ModelNodes())
        return
    # A skin may come before its joints, so the ids come first.
    reserved = ReservedEntities(world, len(model._order))
    ids = dict(zip(model._order, reserved.ids, strict=True))
    named = {model._members[index].name: entity for index, entity in ids.items()}
    try:
        with reserved:
            _spawn_members(world, root, model, reserved, ids, errors)
        nodes = ModelNodes(handle, model._digest, named)
        world.insert(root, nodes)
        world.trigger(ModelSpawned(root, nodes), root)
    except KeyboardInterrupt:
        if world.is_alive(root):  # No model has this digest, so these entities are replaced.
            world.insert(root, ModelNodes(handle, -1, named))
        raise


def _spawn_members(
    world: World,
    root: Entity,
    model: Model,
    reserved: ReservedEntities,
    ids: dict[int, Entity],
    errors: list[Exception],
) -> None:
    """An observer that raises does not stop it."""
    for index, entity in ids.items():
        member = model._members[index]
        parent = root if member.parent is None else ids[member.parent]
        if not world.is_alive(parent):  # An observer has despawned it.
            continue
        components = [Name(member.name), ChildOf(parent), *_components_of(member, ids)]
        if member.is_animated:
            components.append(AnimatedNode(root, index))
        try:
            reserved.spawn(entity, *components)
        except Exception as error:
            errors.append(error)


def _components_of(member: Member, ids: dict[int, Entity]) -> list[Component]:
    components = [member.pose, ModelMember(), *member.fittings]
    if member.surface is not None:
        components.append(Mesh3D(member.surface.handle, member.surface.material))
    if member.rig is not None:
        components.append(
            Skin(tuple(map(ids.__getitem__, member.rig.joints)), member.rig.inverse_binds)
        )
    if member.weights:
        components.append(MorphWeights(member.weights))
    if member.weights and member.is_animated:
        components.append(HeldWeights())
    return components
