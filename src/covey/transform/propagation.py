"""The system that keeps GlobalTransform up to date."""

from typing import TypeAlias

from covey import Changed, ChildOf, Entity, Mut, Query, Removed
from covey.plugin.native import column_index, core_function, native_system, term_index
from covey.transform._propagation import link_kernel, use_columns
from covey.transform.components import GlobalTransform, Interpolated, Transform

Placed: TypeAlias = tuple[Transform, Mut[GlobalTransform], Interpolated | None]

_POSE = [
    f"{field}.{part}"
    for field, parts in (("translation", "xyz"), ("rotation", "xyzw"), ("scale", "xyz"))
    for part in parts
]
_MATRIX = [f"{f}.{part}" for f in ("translation", "x_axis", "y_axis", "z_axis") for part in "xyz"]
_POSES = [
    f"_{name.replace('.', f'{when}.')}" for when in ("", "_before", "_after") for name in _POSE
]

use_columns(  # in the order of the constants in core/sweep.pxd
    [
        *(column_index(Transform, name) for name in _POSE),
        *(column_index(Interpolated, name) for name in (*_POSES, "_is_blended", "_is_moving")),
        *(column_index(GlobalTransform, name) for name in _MATRIX),
    ],
    *(term_index(Query[Placed], each) for each in (Transform, GlobalTransform, Interpolated)),
)


# The kernel knows these parameters by their positions: see core/kernel.py. `overwritten` comes
# before the other changes, or it would yield all that those have just written.
@native_system(link_kernel(core_function("begin_walk"), core_function("next_run")))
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
