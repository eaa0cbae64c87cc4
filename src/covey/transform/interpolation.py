"""The systems behind Interpolated. Their kernels are in core/blending.py."""

from typing import TypeAlias

from covey import Changed, Mut, Or, Query, Res, Time
from covey.ecs.native import native, not_callable
from covey.transform._propagation import interpolation_kernels
from covey.transform.components import Interpolated, Transform

# The kernels work on whole blocks of rows. The filter is what gives the blocks their ticks.
Poses: TypeAlias = Query[
    tuple[Transform, Mut[Interpolated]], Or[Changed[Transform], Changed[Interpolated]]
]

_BEFORE, _AFTER, _BLEND = interpolation_kernels(
    Time.__schema__.by_name["overstep"].leaves[0].offset
)


@native(_BEFORE)
def note_poses_before_step(poses: Poses) -> None:
    raise not_callable("note_poses_before_step", "TransformPlugin")


@native(_AFTER)
def note_poses_after_step(poses: Poses) -> None:
    raise not_callable("note_poses_after_step", "TransformPlugin")


@native(_BLEND)
def interpolate_transforms(poses: Poses, time: Res[Time]) -> None:
    """Work out the pose that each Interpolated entity shows in this frame."""
    raise not_callable("interpolate_transforms", "TransformPlugin")
