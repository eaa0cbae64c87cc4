"""Reading drawn entities from the game's world."""

from typing import Any

from covey import Component, World
from covey.plugin import track_changes, track_spawn_order
from covey.render.visibility import InheritedVisibility
from covey.transform import GlobalTransform


def track_drawn(world: World, *drawn: type[Component]) -> None:
    """Record the changes and the order of spawning that drawing goes by. Call it in `build`."""
    for component in drawn:
        if not _with_required(component) >= {GlobalTransform, InheritedVisibility}:
            name = component.__name__
            raise TypeError(
                f"{name} cannot be drawn without a place and a visibility. "
                f"Write class {name}(Component, requires=(Transform, InheritedVisibility))."
            )
    track_spawn_order(world)
    track_changes(world, *drawn, GlobalTransform, InheritedVisibility)


def _with_required(component: type[Any]) -> set[type]:
    return {component}.union(*map(_with_required, component.__schema__.options.requires))


def layers_and_shift(inherited: Any) -> tuple[Any, Any]:
    """Return `layers` and `shift` as arrays, of an InheritedVisibility from `Query.columns`."""
    return inherited._layers, inherited._shift
