"""Spawning the entities of one map: its layers, and the objects below them."""

from typing import Any

from covey import ChildOf, Entity, Name, World
from covey.math import Color, Quat, Vec2, Vec3
from covey.render import Parallax, Visibility
from covey.sprite import Animation, Blend, Rectangle, Sprite
from covey.text import Text
from covey.tilemap.components import MapLayer, MapMember, TileMap, into_space_of
from covey.tilemap.events import MapSpawned, ObjectSpawned
from covey.tilemap.layers import Layer
from covey.tilemap.objects import MapObject
from covey.tilemap.tiles import ID_BITS, Flip
from covey.transform import GlobalTransform, Transform

_ONE = Vec2(1, 1)


class Members:
    def __init__(self, world: World, root: Entity, settings: TileMap) -> None:
        self._world, self._root, self._settings = world, root, settings
        self._data = settings.data
        self._placed = placement_of(world, root)
        self._corner = self._data._corner(settings.anchor)
        self._events: list[ObjectSpawned] = []

    def spawn(self) -> list[ObjectSpawned | MapSpawned]:
        """Gives the events to trigger. The last layer lies one spacing behind the map's entity."""
        data, spacing = self._data, self._settings.layer_spacing
        if data.background is not None:
            left, bottom, right, top = data._box
            middle = self._corner + Vec2(left + right, bottom + top) / 2
            place = Transform(x=middle.x, y=middle.y, z=-(len(data.layers) + 1) * spacing)
            self._spawn(self._root, Rectangle(data.size, data.background), place)
        spawned: dict[Layer | None, tuple[Entity, Vec3]] = {None: (self._root, Vec3())}
        for number, layer in enumerate(data.layers):
            origin = _lifted(self._origin_of(layer), (number - len(data.layers)) * spacing)
            parent, above = spawned[layer._group]
            has_parallax = self._settings.parallax and layer._own_parallax != _ONE
            entity = self._spawn(
                parent,
                MapLayer(layer.color, self._root, layer.id),
                Name(layer.name),
                Transform(origin - above),
                Visibility(layer.visible),
                (Parallax(layer._own_parallax),) if has_parallax else (),
            )
            spawned[layer] = entity, origin
            for each in layer.objects:
                self._spawn_object(each, layer, entity, origin)
        layers = {layer.path: spawned[layer][0] for layer in data.layers}
        objects = {event.object.id: event.entity for event in self._events}
        return [*self._events, MapSpawned(self._root, layers, objects)]

    def _origin_of(self, layer: Layer) -> Vec2:
        """`Parallax` rests while a camera is at the world's origin, and Tiled's at the map's."""
        origin = self._corner + layer.offset
        if not self._settings.parallax or layer.parallax == _ONE:
            return origin
        rest = self._placed.transform_point(_lifted(self._corner + self._data._parallax_origin))
        return origin - into_space_of(self._placed, (_ONE - layer.parallax) * Vec2(rest.x, rest.y))

    def _spawn_object(self, each: MapObject, layer: Layer, parent: Entity, origin: Vec3) -> None:
        entity = self._spawn(
            parent,
            Transform(_lifted(each.position), Quat.from_rotation_z(each.rotation)),
            Visibility(each.visible),
            (Name(each.name),) if each.name else (),
            self._look_of(each, layer),
        )
        at = self._placed.transform_point(origin + _lifted(each.position))
        turn = each.rotation + Vec2(self._placed.x_axis.x, self._placed.x_axis.y).angle()
        self._events.append(
            ObjectSpawned(entity, each, layer, self._root, Vec2(at.x, at.y), at.z, turn)
        )

    def _look_of(self, each: MapObject, layer: Layer) -> tuple[Any, ...]:
        color = layer.color.with_alpha(layer.color.a * each._opacity)
        if (style := each._style) is not None:
            ink = style.color.with_alpha(style.color.a * color.a)
            return (Text(each.text, style.size, ink, None, style.anchor, style.width, style.align),)
        if not each.tile:
            return ()
        sheet = self._data._sheets.get(each.tile & ID_BITS)
        sprite = Sprite(
            sheet,
            color=color if sheet else Color(1, 0, 1),
            size=each.size,
            flip_x=bool(each.tile & Flip.HORIZONTAL),
            flip_y=bool(each.tile & Flip.VERTICAL),
            filter=self._settings.filter,
            blend=Blend.ADD if layer._is_additive else Blend.ALPHA,
        )
        return (sprite, Animation()) if self._data.tile(each.tile).frames else (sprite,)

    def _spawn(self, parent: Entity, *components: Any) -> Entity:
        return self._world.spawn(*components, ChildOf(parent), MapMember(self._root))


def _lifted(point: Vec2, z: float = 0.0) -> Vec3:
    return Vec3(point.x, point.y, z)


def placement_of(world: World, entity: Entity) -> GlobalTransform:
    """What its GlobalTransform will be. A new entity's has not been computed yet."""
    at, axes = Vec3(), [Vec3(1, 0, 0), Vec3(0, 1, 0), Vec3(0, 0, 1)]
    while True:
        if (own := world.try_get(entity, Transform)) is not None:
            at = own.rotation * (own.scale * at) + own.translation
            axes = [own.rotation * (own.scale * axis) for axis in axes]
        if (link := world.try_get(entity, ChildOf)) is None:
            return GlobalTransform(at, axes[0], axes[1], axes[2])
        entity = link.parent
