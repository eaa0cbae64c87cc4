"""Lights that waver."""

from typing import ClassVar

from covey import Component, Mut, Query, Res, Time, f32, field
from covey.lighting._wavering import waver
from covey.plugin import native_query


class Flicker(Component, category="Lighting"):
    """Dims its entity's light smoothly and at random. The light's own fields are left alone."""

    _plugin: ClassVar[str] = "LightingPlugin"

    amount: f32 = field(default=0.4, range=(0, 1), tooltip="The share that it can take away.")
    speed: f32 = field(default=8.0, range=(0, 30), tooltip="About so many changes a second.")
    seed: int = field(default=0, tooltip="With 0, each entity has a seed of its own.")
    _dimming: f32 = field(default=0.0, transient=True)

    @property
    def level(self) -> float:
        """What the light is multiplied by now: from `1 - amount` to 1."""
        return 1.0 - self._dimming


def flicker_lights(flickers: Query[Mut[Flicker]], time: Res[Time]) -> None:
    """It is value noise of the game's time, so it has no state."""
    matches, _, tick, _ = native_query(flickers)
    waver(matches, tick, time.elapsed)
