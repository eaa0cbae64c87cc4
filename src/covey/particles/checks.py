"""Which values of an emitter can be simulated and drawn."""

import numbers
from collections.abc import Iterable

from covey.math import Color
from covey.particles.emitter import MOST_PARTICLES, ParticleEmitter

MOST_STOPS = 256
_LARGE = 1e9  # Products of a few such numbers still fit an f32.
_SHORTEST_INTERVAL = 0.0009


def check(emitter: ParticleEmitter) -> None:
    """Raise a ValueError, whose text up to ", but" is the rule that is broken."""
    for name, value, low, high in _ranges(emitter):
        if not low <= value <= high:
            raise ValueError(f"Its {name} must be from {low:g} to {high:g}, but it is {value:g}.")
    for name in ("area", "gravity", "color"):
        if not _is_finite(getattr(emitter, name)):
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
    if (at_once := most_at_once(emitter)) > MOST_PARTICLES:
        raise ValueError(
            f"It can have {MOST_PARTICLES:,} particles at once, but it may need {at_once:,.0f}. "
            "Lower its rate, its burst or its life."
        )


def can_simulate(emitter: ParticleEmitter) -> bool:
    """Do the part of `check` that the simulation relies on, which compiled code can."""
    for _, value, low, high in _ranges(emitter):
        if not low <= value <= high:
            return False
    return (
        _is_finite((*emitter.area, *emitter.gravity))
        and not 0 < emitter.burst_interval < _SHORTEST_INTERVAL
        and most_at_once(emitter) <= MOST_PARTICLES
    )


def most_at_once(emitter: ParticleEmitter) -> float:
    span = min(emitter.life * (1 + emitter.life_variation), emitter.duration or _LARGE)
    bursts = 1 + (span // emitter.burst_interval if emitter.burst_interval else 0.0)
    return emitter.rate * span + emitter.burst * bursts


def _ranges(emitter: ParticleEmitter) -> tuple[tuple[str, float, float, float], ...]:
    return (
        ("life", emitter.life, 0.0, 100_000.0),
        ("life_variation", emitter.life_variation, 0.0, 1.0),
        ("speed_variation", emitter.speed_variation, 0.0, 1.0),
        ("size_variation", emitter.size_variation, 0.0, 1.0),
        ("rate", emitter.rate, 0.0, _LARGE),
        ("burst", float(emitter.burst), 0.0, _LARGE),
        ("burst_interval", emitter.burst_interval, 0.0, _LARGE),
        ("duration", emitter.duration, 0.0, _LARGE),
        ("prewarm", emitter.prewarm, 0.0, _LARGE),
        ("drag", emitter.drag, 0.0, _LARGE),
        ("size", emitter.size, 0.0, _LARGE),
        ("spread", emitter.spread, 0.0, _LARGE),
        ("angle_spread", emitter.angle_spread, 0.0, _LARGE),
        ("spin_spread", emitter.spin_spread, 0.0, _LARGE),
        ("direction", emitter.direction, -_LARGE, _LARGE),
        ("speed", emitter.speed, -_LARGE, _LARGE),
        ("angle", emitter.angle, -_LARGE, _LARGE),
        ("spin", emitter.spin, -_LARGE, _LARGE),
    )


def _is_finite(parts: Iterable[float]) -> bool:
    return all(abs(part) <= _LARGE for part in parts)


def _is_size(stop: object) -> bool:
    return isinstance(stop, numbers.Real) and 0 <= float(stop) <= _LARGE


def _is_color(stop: object) -> bool:
    return isinstance(stop, Color) and _is_finite(stop)
