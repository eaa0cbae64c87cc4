"""Lights that waver."""

from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from covey.ecs._core import Query
from covey.ecs.entity import Entity
from covey.ecs.fields import f32, field
from covey.ecs.parameters import Res
from covey.ecs.query_spec import Mut
from covey.ecs.records import Component
from covey.schedule.time import Time

_OCTAVES = np.array([[1.0], [2.7]])
_WEIGHTS = np.array([[0.7], [0.3]])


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


def flicker_lights(flickers: Query[tuple[Entity, Mut[Flicker]]], time: Res[Time]) -> None:
    """It is value noise of the game's time, so it has no state."""
    for entities, own in flickers.columns():
        with np.errstate(all="ignore"):  # Drawing names the entity that has a NaN.
            phase = _OCTAVES * own.speed * time.elapsed + _OCTAVES * 1000
            step = np.floor(phase)
            share = phase - step
            keys = np.where(own.seed == 0, entities, own.seed) * 0x2545F4914F6CDD1D
            keys = keys + step.astype(np.int64)
            low, high = _noise(np.stack([keys, keys + 1]))
            noise = low + (high - low) * share * share * (3 - 2 * share)
            own._dimming = own.amount * (noise * _WEIGHTS).sum(axis=0)


def _noise(keys: NDArray[np.int64]) -> NDArray[np.float64]:
    """From 0 to 1, by SplitMix64."""
    bits = keys.view(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return np.asarray((bits >> np.uint64(11)) * 2.0**-53)
