"""The systems behind Interpolated. Their kernels are in core/blending.py."""

from typing import TypeAlias

from covey import Changed, Mut, Or, Query, Res, Time
from covey.plugin.native import native_system, term_index
from covey.transform._propagation import interpolation_kernels
from covey.transform.components import Interpolated, Transform

# The kernels work on whole blocks of rows. The filter is what gives the blocks their ticks.
Poses: TypeAlias = Query[
    tuple[Transform, Mut[Interpolated]], Or[Changed[Transform], Changed[Interpolated]]
]

_BEFORE, _AFTER, _BLEND = interpolation_kernels(
    Time.__schema__.by_name["overstep"].leaves[0].offset,
    term_index(Poses, Transform),
    term_index(Poses, Interpolated),
)


@native_system(_BEFORE)
def note_poses_before_step(poses: Poses) -> None:
    """Note the pose with which each Interpolated entity begins a fixed step."""


@native_system(_AFTER)
def note_poses_after_step(poses: Poses) -> None:
    """Note the pose with which each Interpolated entity ends a fixed step."""


@native_system(_BLEND)
def interpolate_transforms(poses: Poses, time: Res[Time]) -> None:
    """Work out the pose that each Interpolated entity shows in this frame."""
