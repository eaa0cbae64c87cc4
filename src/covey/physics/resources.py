"""The settings, and what one step leaves for the next."""

from typing import ClassVar

import numpy as np

from covey import Array, Resource, field
from covey.math import Vec2

GRAVITY = Vec2(0.0, -980.0)
ADVICE = "Call app.add_plugins(PhysicsPlugin())"


class PhysicsSettings(Resource, category="Physics"):
    """The gravity and the other settings of the simulation, which can be changed at any time."""

    gravity: Vec2 = field(default=GRAVITY, tooltip="In units a second, each second.")
    iterations: int = field(default=10, range=(1, 100), tooltip="More make stacks firmer.")
    debug_draw: bool = field(default=False, transient=True, tooltip="Outline shapes and joints.")

    _advice_when_missing: ClassVar[str] = ADVICE


def _no_rows() -> Array[np.int64]:
    return np.zeros((0, 2), np.int64)


class PhysicsMemory(Resource):
    """All that a step depends on besides components. As a Resource it is in snapshots and saves.

    A step replaces these arrays, and never writes into them.
    """

    contacts: Array[np.int64] = field(default_factory=_no_rows)  # Contact in core/layout.pxd.
    touching: Array[np.int64] = field(default_factory=_no_rows)  # The pairs that have begun.
    # For each joint: its entity, its place in JOINTS, and the bits of four impulses.
    joints: Array[np.int64] = field(default_factory=_no_rows)
    # These are RestingContact, Stillness and KinematicPose in core/layout.pxd.
    resting: Array[np.int64] = field(default_factory=_no_rows)
    stillness: Array[np.int64] = field(default_factory=_no_rows)
    kinematic: Array[np.int64] = field(default_factory=_no_rows)
