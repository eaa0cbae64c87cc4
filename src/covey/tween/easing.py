"""Easing curves. All here compiles, so `@compiled` systems can use them too."""

import enum
import math


class Ease(enum.Enum):
    """An Ease is an easing curve. IN starts gently, OUT ends gently, and IN_OUT does both."""

    # Tens are the family, and units the direction.
    LINEAR = 0
    SINE_IN = 10
    SINE_OUT = 11
    SINE_IN_OUT = 12
    QUAD_IN = 20
    QUAD_OUT = 21
    QUAD_IN_OUT = 22
    CUBIC_IN = 30
    CUBIC_OUT = 31
    CUBIC_IN_OUT = 32
    QUART_IN = 40
    QUART_OUT = 41
    QUART_IN_OUT = 42
    QUINT_IN = 50
    QUINT_OUT = 51
    QUINT_IN_OUT = 52
    EXPO_IN = 60
    EXPO_OUT = 61
    EXPO_IN_OUT = 62
    CIRC_IN = 70
    CIRC_OUT = 71
    CIRC_IN_OUT = 72
    BACK_IN = 80
    BACK_OUT = 81
    BACK_IN_OUT = 82
    ELASTIC_IN = 90
    ELASTIC_OUT = 91
    ELASTIC_IN_OUT = 92
    BOUNCE_IN = 100
    BOUNCE_OUT = 101
    BOUNCE_IN_OUT = 102

    def at(self, fraction: float) -> float:
        """Return how far a value has come after this fraction of the time, exactly at 0 and 1."""
        if fraction <= 0.0:
            return 0.0
        if fraction >= 1.0:
            return 1.0
        family, direction = divmod(self.value, 10)
        if direction == 0:
            return _easing_in(family, fraction)
        if direction == 1:
            return 1.0 - _easing_in(family, 1.0 - fraction)
        if fraction < 0.5:
            return _easing_in(family, 2.0 * fraction) / 2.0
        return 1.0 - _easing_in(family, 2.0 - 2.0 * fraction) / 2.0


_TENTH_OVER = 1.70158  # BACK then overshoots by 10%.


def _easing_in(family: int, t: float) -> float:
    if family == 0:
        return t
    if family == 1:
        return 1.0 - math.cos(t * math.pi / 2.0)
    if family <= 5:
        return math.pow(t, family)
    if family == 6:
        return math.pow(2.0, 10.0 * (t - 1.0))
    if family == 7:
        return 1.0 - math.sqrt(1.0 - t * t)
    if family == 8:
        return t * t * (t + _TENTH_OVER * (t - 1.0))
    if family == 9:
        return math.pow(2.0, 10.0 * (t - 1.0)) * math.cos((1.0 - t) * math.tau / 0.3)
    return _height_of_ball(2.75 * (1.0 - t))


def _height_of_ball(time: float) -> float:
    """It falls from 1 in one unit of time, and keeps half its speed at each bounce."""
    top, speed = 0.0, 1.0
    while time > top + speed:
        top, speed = top + 1.5 * speed, speed / 2.0
    return speed * speed - (time - top) * (time - top)
