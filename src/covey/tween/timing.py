"""How far a Tween has come."""

import math

from covey.plugin import TIME_TOLERANCE
from covey.tween.component import Tween
from covey.tween.values import check_seconds


def check_timing(tween: Tween) -> None:
    """Raise ValueError if the tween's times or its number of passes make no sense."""
    check_seconds("Tween.seconds", tween.seconds)
    check_seconds("Tween.delay", tween.delay)
    if not math.isfinite(tween.elapsed):
        raise ValueError(f"Tween.elapsed must be finite, and is {tween.elapsed}.")
    if tween.passes < 0 or (tween.passes == 0 and tween.seconds == 0):
        raise ValueError("Tween.passes is 1 or more; or 0, for ever, if `seconds` is above 0.")


def progress(tween: Tween, elapsed: float) -> tuple[float, bool]:
    """Return the eased share of the way after so many seconds, and whether the tween is over."""
    elapsed, seconds, passes = elapsed - tween.delay, tween.seconds, tween.passes
    if elapsed < 0:
        return 0.0, False
    is_over = passes > 0 and elapsed >= passes * seconds - TIME_TOLERANCE
    number, fraction = (passes - 1.0, 1.0) if is_over else divmod(elapsed / seconds, 1.0)
    if tween.ping_pong and number % 2:
        fraction = 1.0 - fraction
    return tween.ease.at(fraction), is_over
