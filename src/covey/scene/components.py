"""SceneRoot, and what the engine notes on the entities that come from scenes."""

from typing import Any, ClassVar

from covey import Component, Entity, field, i32
from covey.assets import Handle
from covey.scene.prefabs.asset import Scene
from covey.transform import Transform


class Origin(Component, storage="sparse", transient=True, name="covey.Origin"):
    """What it takes to save an entity as its file had it. Being sparse, it splits no table."""

    _is_derived: ClassVar[bool] = True

    id: Any = None
    prefab: Any = None
    """The Template of the instance that it is the root of."""
    instance: Entity | None = None
    """The root of the outermost instance that it belongs to, which may be itself."""
    index: i32 = 0
    """Its row in the Template of that instance."""


class SceneMember(Component, storage="sparse", name="covey.SceneMember"):
    """A SceneRoot has spawned it."""

    _is_derived: ClassVar[bool] = True

    root: Entity


class SpawnedScene(Component, name="covey.SpawnedScene"):
    """What a SceneRoot has spawned. It is part of the world, so it goes back with the members."""

    _is_derived: ClassVar[bool] = True

    scene: Handle[Scene] | None = None


class SceneRoot(Component, requires=(Transform, SpawnedScene)):
    """Spawns a scene as its entity's children once that has loaded, and anew when it reloads."""

    scene: Handle[Scene] | None = field(default=None, tooltip="None is for no scene.")


def is_derived(cls: type) -> bool:
    """Whether the engine computes it. A class says so with `_is_derived`."""
    return getattr(cls, "_is_derived", False)
