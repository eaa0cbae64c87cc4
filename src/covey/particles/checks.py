"""Which values of an emitter can be simulated and drawn."""

import numbers

from covey.math import Color
from covey.particles.emitter import MOST_PARTICLES, ParticleEmitter

MOST_STOPS = 256
_LARGE = 1e9  # Products of a few such numbers still fit an f32.
_SHORTEST_INTERVAL = 0.0009
_LIMITS = {
    "life": (0, 100_000),
    **dict.fromkeys(("life_variation", "speed_variation", "size_variation"), (0, 1)),
    **dict.fromkeys(("rate", "burst", "burst_interval", "duration", "prewarm"), (0, _LARGE)),
    **dict.fromkeys(("drag", "size", "spread", "angle_spread", "spin_spread"), (0, _LARGE)),
    **dict.fromkeys(("direction", "speed", "angle", "spin"), (-_LARGE, _LARGE)),
}


def check(emitter: ParticleEmitter) -> None:
    """Raises a ValueError, whose text up to ", but" is the rule that is broken."""
    for name, (low, high) in _LIMITS.items():
        if not low <= (value := getattr(emitter, name)) <= high:
            raise ValueError(f"Its {name} must be from {low:g} to {high:g}, but it is {value:g}.")
    for name in ("area", "gravity", "color"):
        if not all(abs(part) <= _LARGE for part in getattr(emitter, name)):
            raise ValueError(f"Its {name} must be finite, but it is {getattr(emitter, name)}.")
    if 0 < (interval := emitter.burst_interval) < _SHORTEST_INTERVAL:
        raise ValueError(f"Its burst_interval must be 0, or 0.001 or more, but it is {interval:g}.")
    for name, is_stop, kind in (
        ("size_over_life", _is_size, "numbers of 0 or more"),
        ("color_over_life", _is_color, "finite Colors"),
    ):
        stops = getattr(emitter, name)
        if not (0 < len(stops) <= MOST_STOPS and all(map(is_stop, stops))):
            raise ValueError(
                f"Its {name} must have 1 to {MOST_STOPS} {kind}, but it is {stops!r:.200}."
            )
    span = min(emitter.life * (1 + emitter.life_variation), emitter.duration or _LARGE)
    at_once = emitter.rate * span + emitter.burst * (1 + (span // interval if interval else 0))
    if at_once > MOST_PARTICLES:
        raise ValueError(
            f"It can have {MOST_PARTICLES:,} particles at once, but it may need {at_once:,.0f}. "
            "Lower its rate, its burst or its life."
        )


def _is_size(stop: object) -> bool:
    return isinstance(stop, numbers.Real) and 0 <= float(stop) <= _LARGE


def _is_color(stop: object) -> bool:
    return isinstance(stop, Color) and all(abs(part) <= _LARGE for part in stop)
