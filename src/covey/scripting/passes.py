"""Running one hook for all scripts of one type, and what follows from their failures."""

import inspect
from collections.abc import Iterator
from itertools import compress
from typing import Any

from covey.app.failures import STRIKES, log
from covey.ecs._core import place_of
from covey.ecs.world import World
from covey.scripting.coroutines import ScriptCoroutines
from covey.scripting.group import ScriptGroup
from covey.scripting.hook import Call, Hook
from covey.scripting.reports import Reports, named


def start_pass(
    world: World,
    group: ScriptGroup,
    entities: list[Any],
    coroutines: ScriptCoroutines,
    reports: Reports,
) -> None:
    """A script whose `start` fails is disabled, and has not started."""
    hook, status, epoch = group.hooks["start"], group.status, world.epoch

    def is_due(entity: int) -> bool:
        return entity in status.unstarted and entity not in status.disabled and world.epoch == epoch

    def scripts() -> Iterator[Any]:
        return (world.get(entity, group.cls) for entity in filter(is_due, entities))

    def through(call: Call) -> Call:
        def start(script: Any, *values: Any) -> None:
            entity = place_of(script)[1]
            status.note_start((entity,))
            try:
                if inspect.iscoroutine(result := call(script, *values)):
                    coroutines.step_ahead(group.start_coroutine(entity, result))
            except BaseException:
                if world.epoch == epoch and entity in status.started:
                    status.undo_start(entity)
                    status.unsubscribe(entity)
                    group.disable([entity], True)
                raise

        return start

    if hook.function is None:
        status.note_start(list(filter(is_due, entities)))
        return
    with world._marker(group.cls.__name__):
        outcome = hook.run(scripts, through)
        failed = [entity for entity, _ in outcome.errors]
        group.settle(hook, outcome, entities, epoch)
    if outcome.refusal is not None:
        group.disable(failed := list(filter(is_due, entities)), True)
    if failed and reports.are_isolated():
        log.error(
            "The script %s did not start, and is disabled.", named(group.cls.__name__, failed)
        )


def frame_pass(world: World, group: ScriptGroup, hook: Hook, reports: Reports) -> None:
    status, epoch = group.status, world.epoch
    entities, flags = status.line_up()
    if not entities:
        return
    with world._marker(group.cls.__name__):
        outcome = hook.run(lambda: compress(group.references[hook.name].of(entities), flags))
        failed = group.settle(hook, outcome, entities, epoch)
    if (failed or status.strikes) and world.epoch == epoch:
        out = status.count_strikes(hook.name, failed)
        if out and reports.are_isolated():
            name = named(hook.label, out)
            log.error("The script %s failed %d times in a row, and is now disabled.", name, STRIKES)
            group.disable(out, True)
