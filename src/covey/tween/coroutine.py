"""A tween that a coroutine awaits."""

# Saves hold a digest of the code of `tween`, which includes the names that it uses.
from covey import plugin as mistakes
from covey.plugin import TIME_TOLERANCE as ALLOWANCE
from covey.plugin import game_time, next_run
from covey.tween.easing import Ease
from covey.tween.values import Value, between, check_seconds, like, read, write


async def tween(
    owner: object, field: str, to: Value, seconds: float = 1.0, ease: Ease = Ease.QUAD_IN_OUT
) -> None:
    """Move a field of a component, a resource or any object to a value, and go on once it is there.

    `field` may name a part, as `color.a` does.
    """
    check_seconds("The length of a tween", seconds)
    if not isinstance(ease, Ease):
        raise mistakes.wrong_type("ease", "an Ease, such as Ease.QUAD_OUT", ease)
    start = read(owner, field)
    end = like(start, to, f"The end of a tween of {field}")
    began = game_time().elapsed
    while (elapsed := game_time().elapsed - began) < seconds - ALLOWANCE:
        write(owner, field, between(start, end, ease.at(elapsed / seconds)))
        await next_run()
    write(owner, field, end)
