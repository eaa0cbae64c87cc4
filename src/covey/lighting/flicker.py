"""Lights that flicker."""

import math
from typing import ClassVar

import numpy as np

from covey import Component, Entity, Mut, Query, Res, Time, compiled, f32, field

_64_BITS = 2**64 - 1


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


@compiled(lazy=True)
def flicker_lights(flickers: Query[tuple[Entity, Mut[Flicker]]], time: Res[Time]) -> None:
    """Set the level of each Flicker. It is value noise of the game's time, so it has no state."""
    for entity, flicker in flickers:
        seed, phase = flicker.seed or int(entity), flicker.speed * time.elapsed + 1000
        noise = 0.7 * _noise(seed, phase) + 0.3 * _noise(seed, 2.7 * phase)
        dimming = float(np.float32(flicker.amount * noise))
        if dimming != flicker._dimming:
            flicker._dimming = dimming


def _noise(seed: int, phase: float) -> float:
    """Go smoothly through a random value at each whole phase."""
    if not abs(phase) < 1e18:
        return math.nan  # Drawing names the entity.
    whole = math.floor(phase)
    share = phase - whole
    low, high = _random(seed, whole), _random(seed, whole + 1)
    return low + (high - low) * share * share * (3 - 2 * share)


def _random(seed: int, number: int) -> float:
    """Hash two integers to a number from 0 to 1, by SplitMix64."""
    bits = (seed * 0x2545F4914F6CDD1D + number) * 0x9E3779B97F4A7C15 & _64_BITS
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 & _64_BITS
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB & _64_BITS
    return (bits >> 11) / 2.0**53
