"""The system that keeps GlobalTransform up to date."""

from typing import TypeAlias

from covey import Changed, ChildOf, Entity, Mut, Query, Removed
from covey.ecs._core import symbols
from covey.ecs.native import native, not_callable
from covey.transform._propagation import link_kernel
from covey.transform.components import GlobalTransform, Interpolated, Transform

Placed: TypeAlias = tuple[Transform, Mut[GlobalTransform], Interpolated | None]


# The kernel knows these parameters by their positions: see core/kernel.py. `overwritten` comes
# before the other changes, or it would yield all that those have just written.
@native(link_kernel(symbols()))
def propagate_transforms(
    placed: Query[Placed],
    overwritten: Query[Placed, Changed[GlobalTransform]],
    moved: Query[Placed, Changed[Transform]],
    blended: Query[Placed, Changed[Interpolated]],
    attached: Query[Entity, Changed[ChildOf]],
    detached: Removed[ChildOf],
    without_transform: Removed[Transform],
    without_global: Removed[GlobalTransform],
    without_blend: Removed[Interpolated],
) -> None:
    """Compute the GlobalTransform of each entity that has moved, and of all below it.

    An ancestor that lacks either component is passed through, as if it were at its own parent.
    """
    raise not_callable("propagate_transforms", "TransformPlugin")
