"""The component."""

import enum
import math
from typing import ClassVar

from covey import Component, f32, field, i32
from covey.assets import Handle
from covey.math import Color, Vec2
from covey.render import Image, InheritedVisibility
from covey.sprite import Blend, Filter, SpriteSheet
from covey.transform import Transform

MOST_PARTICLES = 2_000_000  # of one emitter


class EmitterShape(enum.Enum):
    """Where in `ParticleEmitter.area` particles are born."""

    BOX = 0
    """Anywhere. With a height of 0 it is a line."""
    ELLIPSE = 1
    """Inside the ellipse that fits it."""
    RING = 2
    """On that ellipse's edge."""


class ParticleFrames(enum.Enum):
    """Which frame of a sheet a particle shows."""

    FIXED = 0
    """`ParticleEmitter.frame`."""
    RANDOM = 1
    """One for all its life."""
    OVER_LIFE = 2
    """Each in turn, for an equal share of its life."""


class ParticleEmitter(Component, requires=(Transform, InheritedVisibility), category="Effects"):
    """Gives off particles, which are drawn at its depth. They are not entities.

    A `*_variation` is a fraction, and a `*_spread` a whole width: each particle takes a value
    within that much round the middle one.
    """

    _plugin: ClassVar[str] = "ParticlePlugin"

    image: Handle[Image | SpriteSheet] | None = field(default=None, tooltip="None is a soft dot.")

    rate: float = field(default=60.0, range=(0, 1000), tooltip="Particles a second.")
    burst: i32 = field(default=0, range=(0, 1000), tooltip="Particles at the start.")
    burst_interval: float = field(default=0.0, range=(0, 10), tooltip="Seconds. 0 is one burst.")
    duration: float = field(default=0.0, range=(0, 60), tooltip="Seconds of emitting. 0 is no end.")
    prewarm: float = field(default=0.0, range=(0, 60), tooltip="It starts this many seconds in.")
    emitting: bool = field(default=True, tooltip="While it is off, particles live out their lives.")
    despawn: bool = field(default=False, tooltip="Despawn the entity when the effect is over.")
    seed: int = field(default=0, tooltip="With 0, each entity has a seed of its own.")

    area: Vec2 = field(default=Vec2(), tooltip="The size of the shape. 0, 0 is a point.")
    shape: EmitterShape = EmitterShape.BOX
    life: f32 = field(default=1.0, range=(0.01, 30), tooltip="In seconds.")
    life_variation: f32 = field(default=0.3, range=(0, 1))
    direction: f32 = field(default=math.pi / 2, range=(-math.pi, math.pi), tooltip="0 is right.")
    spread: f32 = field(default=0.8, range=(0, math.tau), tooltip="Of the direction, in radians.")
    outward: bool = field(default=False, tooltip="Fly away from the middle, whatever `direction`.")
    speed: f32 = field(default=120.0, range=(-1000, 1000), tooltip="In units a second.")
    speed_variation: f32 = field(default=0.4, range=(0, 1))
    gravity: Vec2 = field(default=Vec2(), tooltip="In units a second, each second.")
    drag: f32 = field(default=0.0, range=(0, 20), tooltip="Speed decays as exp(-drag * seconds).")
    local: bool = field(default=False, tooltip="Particles move with the entity after their birth.")

    size: f32 = field(default=16.0, range=(0, 256), tooltip="The width. The height follows.")
    size_variation: f32 = field(default=0.3, range=(0, 1))
    size_over_life: tuple[float, ...] = field(
        native=False, default=(1.0, 0.4), tooltip="Evenly spaced stops, which multiply the size."
    )
    color: Color = field(default=Color(1, 1, 1), tooltip="Multiplies the image.")
    color_over_life: tuple[Color, ...] = field(
        native=False,
        default=(Color(1, 1, 1), Color(1, 1, 1, 0)),
        tooltip="Evenly spaced stops, which multiply the colour.",
    )
    angle: f32 = field(default=0.0, range=(-math.pi, math.pi), tooltip="At birth, in radians.")
    angle_spread: f32 = field(default=0.0, range=(0, math.tau))
    spin: f32 = field(default=0.0, range=(-20, 20), tooltip="In radians a second.")
    spin_spread: f32 = field(default=0.0, range=(0, 40))
    align: bool = field(default=False, tooltip="Turn the image's right side the way that it flies.")
    frame: i32 = field(default=0, tooltip="Which frame of a sheet.")
    frames: ParticleFrames = ParticleFrames.FIXED
    filter: Filter = Filter.LINEAR
    blend: Blend = Blend.ALPHA

    # Only PLAY writes the two that scenes have.
    _time: float = 0.0  # for which it has emitted
    _remaining: float = 0.0  # until the last particle must have died
    _asked: i32 = field(default=0, transient=True)
    _count: i32 = field(default=0, transient=True)
    _has_started: bool = field(default=False, transient=True)

    @property
    def count(self) -> int:
        """How many of its particles are alive, as of the last PostUpdate."""
        return self._count

    def emit(self, count: int) -> None:
        """Give off this many more in the next PostUpdate, even while `emitting` is off."""
        if not 0 <= count <= MOST_PARTICLES:
            raise ValueError(f"ParticleEmitter.emit takes 0 to {MOST_PARTICLES}, not {count}.")
        self._asked = min(self._asked + count, MOST_PARTICLES + 1)

    def restart(self) -> None:
        """Drop its particles, and play from the beginning."""
        self._time = 0.0
        self._remaining = 0.0
        self._has_started = False
