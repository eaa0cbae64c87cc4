"""The system that plays each Tween."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from covey import (
    App,
    Entity,
    EventWriter,
    LateUpdate,
    MissingComponentError,
    Query,
    Time,
    World,
)
from covey.plugin import component_types, did_you_mean, raise_first
from covey.tween.batches import TweenWork, batch_tweens, write_batch
from covey.tween.component import Ending, Tween, TweenFinished
from covey.tween.timing import check_timing, progress
from covey.tween.values import between, like, read, write

_FEWEST_BATCHED = 128  # Fewer take about a millisecond one by one, and are not worth compiling for.
_SMALL_BATCH = 4  # Tweens in batches of this size are quicker one by one.


@dataclass(frozen=True)
class TweenPlugin:
    """This plugin plays each Tween, as LateUpdate begins."""

    def build(self, app: App) -> None:
        """Add `advance_tweens` to the app."""
        app.add_systems(LateUpdate, advance_tweens, order=-math.inf)


def advance_tweens(
    world: World, tweens: Query[tuple[Entity, Tween]], finished: EventWriter[TweenFinished]
) -> None:
    """Advance each Tween. A faulty one is paused and reported, and the others go on."""
    if not len(tweens):
        return
    delta = world.resource(Time).delta
    classes: list[Any] = list(component_types(world))
    # A class that has been renamed has its former name as the option `name`.
    types = {name: cls for cls in classes for name in (cls.__schema__.options.name, cls.__name__)}
    ended: list[tuple[int, Entity]] = []
    errors: list[Exception] = []
    for order, entity in _left_by_kernels(world, tweens, types, ended):
        tween = world.get(entity, Tween)
        try:
            if not (tween.done or tween.paused) and _advance(tween, world, entity, types, delta):
                ended.append((order, entity))
        except Exception as error:
            tween.paused = True
            error.add_note(f"So the Tween of {entity} has been paused.")
            errors.append(error)

    endings: dict[Entity, Ending] = {}
    try:
        for _, entity in sorted(ended):
            # No call lies between these writes and the sending, so Ctrl-C cannot part them.
            tween, event = world.get(entity, Tween), TweenFinished(entity)
            endings[entity], tween.done = tween.ending, True
            finished.send(event)
        _end_all(world, endings)
    except KeyboardInterrupt:  # No later frame looks at a Tween that is done.
        _end_all(world, endings)
        raise
    raise_first(errors)


def _left_by_kernels(
    world: World,
    tweens: Query[tuple[Entity, Tween]],
    types: dict[str, Any],
    ended: list[tuple[int, Entity]],
) -> Iterator[tuple[int, Entity]]:
    """Advance tweens in batches, and yield the order and entity of each other one in its turn."""
    batches = []
    if len(tweens) >= _FEWEST_BATCHED:
        if not world.has_resource(TweenWork):
            world.insert_resource(TweenWork())
        work = world.resource(TweenWork)
        world.run_system(batch_tweens)
        batches = sorted(work.batches)
        if not batches:
            return
    # A tween of another Tween changes its timing, so all must then go in their order.
    is_ordered = any(each.field.startswith("Tween.") for each in batches)
    if is_ordered or sum(each.size for each in batches) <= _SMALL_BATCH * len(batches):
        yield from enumerate([entity for entity, _ in tweens])
        return
    for batch in batches:
        write_batch(world, work, batch, types)
        ended += work.ended
        yield from list(work.left)


def _end_all(world: World, endings: dict[Entity, Ending]) -> None:
    for entity, ending in list(endings.items()):
        if ending is Ending.REMOVE and world.is_alive(entity):
            world.remove(entity, Tween)
        elif ending is Ending.DESPAWN and world.is_alive(entity):
            world.despawn(entity)
        del endings[entity]


def _advance(
    tween: Tween, world: World, entity: Entity, types: dict[str, Any], delta: float
) -> bool:
    """Advance one tween of any field, and return whether it has come to its end."""
    target = tween.target or entity
    if not world.is_alive(target):
        return True
    check_timing(tween)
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
    if tween.elapsed < tween.delay:
        return False
    if tween.start is None:
        tween.start = current
    share, is_over = progress(tween, tween.elapsed)
    write(owner, path, between(like(current, tween.start, "Tween.start"), end, share))
    return is_over
