"""Moving a value smoothly to another."""

from covey.tween.component import Ending, Tween, TweenFinished
from covey.tween.coroutine import tween
from covey.tween.easing import Ease
from covey.tween.plugin import TweenPlugin, advance_tweens

__all__ = ["Ease", "Ending", "Tween", "TweenFinished", "TweenPlugin", "advance_tweens", "tween"]
