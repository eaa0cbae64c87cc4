"""Advancing many tweens at once: one kernel works out their timing, and one writes each field."""

import functools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

from covey import (
    CompileError,
    Entity,
    Mut,
    Query,
    QueryError,
    Res,
    ResMut,
    Resource,
    Time,
    World,
    compiled,
    external,
    field,
)
from covey.tween.component import Tween
from covey.tween.timing import check_timing, progress
from covey.tween.values import VECTORS, between, current_name, is_finite, limits_of, read


class TweenStep(NamedTuple):
    """What this frame makes of one Tween. `order` is its place among all that run.

    `share` is how far its value has come, or NaN if its timing is faulty.
    """

    order: int
    entity: Entity
    target: Entity
    share: float
    is_over: bool


class TweenBatch(NamedTuple):
    """Tweens of one field, with different targets.

    Those that share a target take turns, so that each sees what the earlier ones have written.
    """

    turn: int
    field: str
    number: int
    size: int
    first_target: Entity


@external
class TweenWork(Resource):
    """What `advance_tweens` and its kernels pass to each other within one run."""

    batches: list[TweenBatch] = field(default_factory=list)
    steps: list[list[TweenStep]] = field(default_factory=list)  # by the number of the batch
    number: int = 0  # of the batch that is to be written
    # Each of these has the order and the entity of some tweens.
    left: list[tuple[int, Entity]] = field(default_factory=list)
    ended: list[tuple[int, Entity]] = field(default_factory=list)


@compiled(lazy=True)
def batch_tweens(
    tweens: Query[tuple[Entity, Tween]], time: Res[Time], work: ResMut[TweenWork]
) -> None:
    """Sort the running tweens into batches, and work out how far each has come."""
    work.batches.clear()
    work.steps.clear()
    turns: dict[Entity, int] = {}
    numbers: dict[tuple[int, str], int] = {}
    order = 0
    for entity, tween in tweens:
        if tween.done or tween.paused:
            continue
        target = entity if tween.target is None else tween.target
        turn = turns[target] = turns.get(target, -1) + 1
        number = numbers.setdefault((turn, tween.field), len(numbers))
        if number == len(work.steps):
            work.steps.append([])
        try:
            check_timing(tween)
            share, is_over = progress(tween, tween.elapsed + time.delta)
        except ValueError:
            share, is_over = math.nan, False
        work.steps[number].append(TweenStep(order, entity, target, share, is_over))
        order += 1
    for (turn, name), number in numbers.items():
        steps = work.steps[number]
        work.batches.append(TweenBatch(turn, name, number, len(steps), steps[0].target))


@compiled(lazy=True)
def leave_batch(work: ResMut[TweenWork]) -> None:
    """List all tweens of a batch as left to the interpreter."""
    for step in work.steps[work.number]:
        work.left.append((step.order, step.entity))


_interpreted: set[tuple[Any, ...]] = set()  # the fields whose writers were refused


def write_batch(world: World, work: TweenWork, batch: TweenBatch, types: dict[str, Any]) -> None:
    """Advance the batch's tweens, and list those that need the interpreter in `work.left`."""
    work.number, work.left, work.ended = batch.number, [], []
    key = _key_of(world, batch, types)
    if key is not None and key not in _interpreted:
        try:
            world.run_system(_writer(*key))
            return
        except (CompileError, QueryError):  # It is an object field, say, or cannot be written.
            _interpreted.add(key)
    world.run_system(leave_batch)


def _key_of(world: World, batch: TweenBatch, types: dict[str, Any]) -> tuple[Any, ...] | None:
    """Return the arguments of `_writer`, or None if it cannot serve the batch's field."""
    component, _, path = batch.field.partition(".")
    try:
        owner = world.get(batch.first_target, types[component])
        read(owner, path)
    except Exception:  # The interpreter reports it for each tween that has this fault.
        return None
    name, _, part = path.partition(".")
    name = current_name(owner, name)
    whole = type(getattr(owner, name))
    limits = limits_of(owner, name) if whole is int else None
    if whole in VECTORS or (not part and (whole is float or limits is not None)):
        return types[component], name, part, whole, limits
    return None


@functools.lru_cache(maxsize=256)
def _writer(
    component: Any, name: str, part: str, whole: Any, limits: tuple[int, int] | None
) -> Callable[..., None]:
    """Make the system for a field of the type `whole`, or for one part of such a vector."""
    kind = whole if whole in VECTORS and not part else float
    parts = whole.__match_args__ if part else ()

    @compiled(lazy=True)
    def write_tweens(
        tweens: Query[Mut[Tween]],
        owners: Query[Mut[component]],
        time: Res[Time],
        work: ResMut[TweenWork],
    ) -> None:
        for step in work.steps[work.number]:
            tween, owner = tweens[step.entity], owners.get(step.target)
            try:
                is_written = owner is not None and write(tween, owner, step.share, time.delta)
            except Exception:
                is_written = False
            if not is_written:
                work.left.append((step.order, step.entity))
            elif step.is_over:
                work.ended.append((step.order, step.entity))

    def write(tween: Tween, owner: Any, share: float, delta: float) -> bool:
        old = getattr(owner, name)
        if not isinstance(old, whole) or math.isnan(share):
            return False
        current = getattr(old, part) if part else kind(old) if kind is float else old
        start, end = current if tween.start is None else tween.start, tween.to
        if not (isinstance(start, kind) and isinstance(end, kind)):
            return False
        if not (is_finite(start) and is_finite(end)):
            return False
        if tween.elapsed + delta >= tween.delay:
            value = between(start, end, share)
            if part:
                value = whole(*[value if each == part else getattr(old, each) for each in parts])
            elif limits is not None:
                value = min(max(round(value), limits[0]), limits[1])
            setattr(owner, name, value)
            if tween.start is None:
                tween.start = start
        tween.elapsed += delta
        return True

    return write_tweens
