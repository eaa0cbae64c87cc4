"""The plugin that adds the systems."""

from dataclasses import dataclass

from covey import App, FixedFirst, FixedLast, PostUpdate
from covey.plugin import EVERY_MODE
from covey.transform.components import Interpolated, Transform
from covey.transform.interpolation import (
    interpolate_transforms,
    note_poses_after_step,
    note_poses_before_step,
)
from covey.transform.propagation import propagate_transforms


@dataclass(frozen=True)
class TransformPlugin:
    """The plugin that keeps each GlobalTransform up to date.

    It runs `interpolate_transforms` and `propagate_transforms` in PostUpdate, in every mode.
    """

    def build(self, app: App) -> None:
        """Add the systems that interpolate and propagate transforms."""
        pose = (Transform, Interpolated)
        app.add_systems(
            FixedFirst, note_poses_before_step, before_readers_of=pose, modes=EVERY_MODE
        )
        app.add_systems(FixedLast, note_poses_after_step, after_readers_of=pose, modes=EVERY_MODE)
        app.add_systems(
            PostUpdate,
            interpolate_transforms,
            before=propagate_transforms,
            any_order_with_writers_of=Transform,  # What they write shows unblended either way.
            modes=EVERY_MODE,
        )
        app.add_systems(PostUpdate, propagate_transforms, modes=EVERY_MODE)
