"""The system that keeps InheritedVisibility up to date."""

from typing import TypeAlias

from covey import Changed, ChildOf, Entity, Mut, Or, Query, Removed
from covey.ecs._core import symbols
from covey.ecs.native import native, not_callable
from covey.render._inheritance import link_kernel
from covey.render.visibility import InheritedVisibility, Parallax, ScreenAnchor, Unlit, Visibility

Heirs: TypeAlias = tuple[
    Mut[InheritedVisibility], Visibility | None, Parallax | None, ScreenAnchor | None, Unlit | None
]


# The kernel knows these parameters by their positions: see transform/core/kernel.py.
@native(link_kernel(symbols()))
def propagate_visibility(
    heirs: Query[Heirs],
    overwritten: Query[Heirs, Changed[InheritedVisibility]],
    changed: Query[
        Heirs, Or[Changed[Visibility], Changed[Parallax], Changed[ScreenAnchor], Changed[Unlit]]
    ],
    attached: Query[Entity, Changed[ChildOf]],
    detached: Removed[ChildOf],
    without_inherited: Removed[InheritedVisibility],
    without_visibility: Removed[Visibility],
    without_parallax: Removed[Parallax],
    without_anchor: Removed[ScreenAnchor],
    without_unlit: Removed[Unlit],
) -> None:
    """Pass Visibility, Parallax, ScreenAnchor and Unlit down from where they have changed."""
    raise not_callable("propagate_visibility", "RenderPlugin")
