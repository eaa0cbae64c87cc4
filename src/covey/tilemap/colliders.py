"""Giving maps their colliders: an entity for each chunk of a layer, and each surface in it.

A sensor's chunks are parts of one entity for the whole layer, so that it has no seams.
"""

import copy
import zlib
from typing import Any, ClassVar

import numpy as np

from covey import ChildOf, Component, Entity, Name, World, f32, field, i32, u32
from covey.math import Vec2
from covey.plugin import raise_first
from covey.plugin.entities import despawn_each
from covey.tilemap.chunks import Edits, Key, changed_keys
from covey.tilemap.components import MapLayer, MapMember, SpawnedMap, TileMap
from covey.tilemap.map import Map
from covey.tilemap.solids import ColliderGroup, Polygon, Solids

_NO_CHUNK = 1 << 30, 1 << 30  # the key of what has a whole layer: its occluder, and its sensors


class TileColliders(Component, requires=(TileMap,), category="Tile maps"):
    """Gives a TileMap static colliders, and keeps them in step with its tiles.

    A tile collides if it has collision shapes, or if it or its layer has the property `solid`,
    `one_way` or `sensor`.
    """

    _plugin: ClassVar[str] = "PhysicsPlugin"

    solid_layers: tuple[str, ...] = field(default=(), tooltip="All that is in these is solid.")
    friction: f32 = field(default=0.6, range=(0, 2), tooltip="Unless a property gives another.")
    restitution: f32 = field(default=0.0, range=(0, 1), tooltip="Unless a property gives another.")
    layers: u32 = field(default=1, tooltip="The physics layers that they are in, one bit each.")
    mask: u32 = field(default=0xFFFFFFFF, tooltip="The physics layers that they meet.")
    shadows: bool = field(default=False, tooltip="What is solid casts shadows too.")


class ChunkCollider(Component, name="covey.ChunkCollider"):
    _is_derived: ClassVar[bool] = True

    root: Entity
    layer: i32
    x: i32
    y: i32
    surface: u32
    """A digest."""


def build_tile_colliders(world: World) -> None:
    """Build again the chunks that have been edited; or all, if anything else has changed."""
    errors: list[Exception] = []
    for root in [entity for entity, _, _ in world.query(Entity, TileMap, SpawnedMap)]:
        try:
            _update(world, root, errors)
        except Exception as error:
            errors.append(error)
    raise_first(errors)


def _update(world: World, root: Entity, errors: list[Exception]) -> None:
    spawned, settings = world.get(root, SpawnedMap), world.try_get(root, TileColliders)
    if (data := spawned.data) is None or (settings is None and not spawned.colliders):
        return
    edits, built = world.get(root, TileMap)._edits_of(spawned.map), spawned.collider_edits or {}
    basis = "" if settings is None else f"{data._digest} {_values_of(settings)}"
    if basis == spawned.colliders and edits == built:
        return
    is_all_new = basis != spawned.colliders
    try:
        # This comes first, so that a mistake is raised once.
        spawned.colliders, spawned.collider_edits = basis, edits or None
        if is_all_new:
            old = [each for each, mark in world.query(Entity, ChunkCollider) if mark.root == root]
            despawn_each(world, old, errors)
        if settings is not None:
            changed = None if is_all_new else changed_keys(built, edits)
            _ColliderBuilder(world, root, data, copy.copy(settings)).build(edits, changed)
    except KeyboardInterrupt:  # The next frame does it again. "unfinished" equals no basis.
        spawned.colliders = "unfinished" if is_all_new else basis
        spawned.collider_edits = built or None
        raise


def _values_of(settings: TileColliders) -> tuple[object, ...]:
    surface = settings.friction, settings.restitution, settings.layers, settings.mask
    return *settings.solid_layers, *surface, settings.shadows


class _ColliderBuilder:
    def __init__(self, world: World, root: Entity, data: Map, settings: TileColliders) -> None:
        self._world, self._root, self._data, self._settings = world, root, data, settings

    def build(self, edits: Edits, changed: set[tuple[int, int, int]] | None) -> None:
        if isinstance(names := self._settings.solid_layers, str):
            raise TypeError(f"solid_layers takes several names. Write ({names!r},).")
        named = [self._data.layer(name) for name in names]
        layers = self._world.query(Entity, MapLayer)
        parents = {each.id: entity for entity, each in layers if each.map == self._root}
        for layer in self._data.layers:
            solids = Solids(self._data, layer, named)
            if not solids.may_collide or (parent := parents.get(layer.id)) is None:
                continue
            if (chunks := layer._chunks) is None:
                found = {(0, 0): solids.of_objects()} if changed is None else {}
            else:
                edited = {(x, y) for id, x, y in changed or () if id == layer.id}
                keys = sorted(chunks.keys(edits) if changed is None else edited)
                found = {key: solids.of_chunk(key, chunks.chunk(key, edits)) for key in keys}
            wholes = self._existing(layer.id, _NO_CHUNK) if found else {}
            occluder = wholes.pop(0, None)
            for key, surfaces in found.items():
                existing = {} if changed is None else self._existing(layer.id, key)
                self._replace(parent, layer.id, key, surfaces, existing, wholes)
            for whole in wholes.values():
                if not self._world.children(whole):
                    self._world.despawn(whole)
            if self._settings.shadows and found:
                self._cast_shadows(parent, layer.id, occluder)

    def _existing(self, layer: int, key: Key) -> dict[int, Entity]:
        found = {}
        for entities, each in self._world.query(Entity, ChunkCollider).blocks():
            is_here = (each.x == key[0]) & (each.y == key[1])
            for row in np.flatnonzero(is_here & (each.layer == layer) & (each.root == self._root)):
                found[int(each.surface[row])] = Entity(entities[row])
        return found

    def _replace(
        self,
        parent: Entity,
        layer: int,
        key: Key,
        surfaces: dict[ColliderGroup, list[Polygon]],
        existing: dict[int, Entity],
        wholes: dict[int, Entity],
    ) -> None:
        """An entity stays while its surface does, so that what stands on it keeps its ground."""
        from covey.physics import Collider, PolygonCollider  # Only a game with physics needs it.

        world, settings = self._world, self._settings
        for surface, polygons in surfaces.items():
            shapes = PolygonCollider(tuple(tuple(Vec2(*at) for at in each) for each in polygons))
            digest = zlib.crc32(repr(surface).encode())
            if (entity := existing.pop(digest, None)) is not None:
                if world.get(entity, PolygonCollider) != shapes:
                    world.insert(entity, shapes)
                continue
            collider = Collider(
                friction=settings.friction if surface.friction is None else surface.friction,
                restitution=settings.restitution
                if surface.restitution is None
                else surface.restitution,
                layers=settings.layers,
                mask=settings.mask,
                sensor=surface.sensor,
                one_way=surface.one_way,
                report_contacts=surface.sensor,
            )
            if surface.sensor and digest not in wholes:
                name = (Name(surface.name),) if surface.name else ()
                mark = ChunkCollider(self._root, layer, *_NO_CHUNK, digest)
                wholes[digest] = self._spawn(parent, mark, collider, name)
            collider.part_of_parent = surface.sensor
            mark = ChunkCollider(self._root, layer, *key, digest)
            self._spawn(wholes[digest] if surface.sensor else parent, mark, shapes, collider)
        for entity in existing.values():
            world.despawn(entity)

    def _cast_shadows(self, parent: Entity, layer: int, occluder: Entity | None) -> None:
        """One occluder has the whole layer, since light would show the seams between several."""
        from covey.lighting import Occluder2D
        from covey.physics import Collider, PolygonCollider

        world, mark = self._world, ChunkCollider(self._root, layer, *_NO_CHUNK, 0)
        outlines = tuple(
            tuple(polygon)
            for each, collider, shapes in world.query(ChunkCollider, Collider, PolygonCollider)
            if (each.root, each.layer) == (self._root, layer)
            and not (collider.sensor or collider.one_way)
            for polygon in shapes.polygons
        )
        if occluder is not None:
            world.get(occluder, Occluder2D).outlines = outlines
        elif outlines:
            self._spawn(parent, mark, Occluder2D(outlines=outlines))

    def _spawn(self, parent: Entity, *components: Any) -> Entity:
        return self._world.spawn(*components, ChildOf(parent), MapMember(self._root))
