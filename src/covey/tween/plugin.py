"""The system that plays each Tween."""

import math
from dataclasses import dataclass
from typing import Any

from covey import App, Entity, LateUpdate, MissingComponentError, Time, World
from covey.app.endings import advance_and_send
from covey.plugin import TIME_TOLERANCE, did_you_mean, raise_first
from covey.tween.component import Ending, Tween, TweenFinished
from covey.tween.values import between, check_seconds, like, read, write


@dataclass(frozen=True)
class TweenPlugin:
    """Plays each Tween, as LateUpdate begins."""

    def build(self, app: App) -> None:
        app.add_systems(LateUpdate, advance_tweens, order=-math.inf)


def advance_tweens(world: World) -> None:
    """A faulty Tween is paused and reported, and the others go on."""
    store = world._stores.get(Tween)
    if store is None or not any(len(part.table) for part in store.parts):
        return
    delta = world.resource(Time).delta
    types = {cls.__name__: cls for cls in world._stores}
    endings: dict[Entity, Ending] = {}
    errors: list[Exception] = []

    def advance_all(finished: list[Entity]) -> None:
        for entity, tween in world.query(Entity, Tween):
            if tween.done or tween.paused:
                continue
            try:
                target = tween.target or entity
                if not world.is_alive(target) or _advance(tween, world, target, types, delta):
                    endings[entity] = tween.ending
                    tween.done = True
                    finished.append(entity)
            except Exception as error:
                tween.paused = True
                error.add_note(f"So the Tween of {entity} has been paused.")
                errors.append(error)

    try:
        advance_and_send(advance_all, TweenFinished, world._queue_for(TweenFinished).send)
        _end_all(world, endings)
    except KeyboardInterrupt:  # No later frame looks at a Tween that is done.
        _end_all(world, endings)
        raise
    raise_first(errors)


def _end_all(world: World, endings: dict[Entity, Ending]) -> None:
    for entity, ending in list(endings.items()):
        if ending is Ending.REMOVE and world.is_alive(entity):
            world.remove(entity, Tween)
        elif ending is Ending.DESPAWN and world.is_alive(entity):
            world.despawn(entity)
        del endings[entity]


def _advance(
    tween: Tween, world: World, target: Entity, types: dict[str, Any], delta: float
) -> bool:
    """Returns whether it has come to its end."""
    seconds, passes = tween.seconds, tween.passes
    check_seconds("Tween.seconds", seconds)
    check_seconds("Tween.delay", tween.delay)
    if not math.isfinite(tween.elapsed):
        raise ValueError(f"Tween.elapsed must be finite, and is {tween.elapsed}.")
    if passes < 0 or (passes == 0 and seconds == 0):
        raise ValueError("Tween.passes is 1 or more; or 0, for ever, if `seconds` is above 0.")
    name, _, path = tween.field.partition(".")
    if not path:
        raise ValueError(f"Tween.field names its component too, as in 'Transform.x', not {name!r}.")
    if name not in types:
        raise MissingComponentError(
            f"{target} has no component {name!r} to tween.{did_you_mean(name, types)}"
        )
    owner = world.get(target, types[name])
    current = read(owner, path)
    end = like(current, tween.to, "Tween.to")
    tween.elapsed += delta
    if (elapsed := tween.elapsed - tween.delay) < 0:
        return False
    if tween.start is None:
        tween.start = current
    is_over = passes > 0 and elapsed >= passes * seconds - TIME_TOLERANCE
    number, fraction = (passes - 1.0, 1.0) if is_over else divmod(elapsed / seconds, 1.0)
    if tween.ping_pong and number % 2:
        fraction = 1.0 - fraction
    start = like(current, tween.start, "Tween.start")
    write(owner, path, between(start, end, tween.ease.at(fraction)))
    return is_over
