"""What observers hear while a map is spawned."""

from covey import Entity, Event
from covey.math import Quat, Vec2
from covey.tilemap.layers import Layer
from covey.tilemap.objects import MapObject
from covey.transform import Transform


class ObjectSpawned(Event):
    """Triggered for each object of a map, once all have their entities.

    What an observer spawns belongs to the map, and goes when that is despawned or reloaded.
    """

    entity: Entity
    object: MapObject
    layer: Layer
    map: Entity
    position: Vec2
    """In the world, as are the next two."""
    z: float
    rotation: float

    @property
    def transform(self) -> Transform:
        """The Transform that puts an entity with no parent in the object's place."""
        turn = Quat.from_rotation_z(self.rotation)
        return Transform(rotation=turn, x=self.position.x, y=self.position.y, z=self.z)


class MapSpawned(Event):
    """Triggered after the map's last ObjectSpawned. What an observer spawns belongs to the map."""

    map: Entity
    layers: dict[str, Entity]
    """By their paths."""
    objects: dict[int, Entity]
    """By their ids, which is what a property of the type object holds."""
