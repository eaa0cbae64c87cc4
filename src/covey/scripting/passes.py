"""Running one hook for all scripts of one type, and what follows from their failures."""

import inspect
from collections.abc import Iterator
from itertools import compress
from typing import Any

from covey.app.failures import STRIKES, log
from covey.ecs._core import place_of
from covey.ecs.world import World
from covey.scripting.coroutines import ScriptCoroutines
from covey.scripting.hook import Call, Hook
from covey.scripting.reports import Reports, named
from covey.scripting.roster import Roster


def start_pass(
    world: World,
    roster: Roster,
    entities: list[Any],
    coroutines: ScriptCoroutines,
    reports: Reports,
) -> None:
    """A script whose `start` fails is disabled, and has not started."""
    hook, ledger, epoch = roster.hooks["start"], roster.ledger, world.epoch

    def is_due(entity: int) -> bool:
        return entity in ledger.unstarted and entity not in ledger.disabled and world.epoch == epoch

    def scripts() -> Iterator[Any]:
        return (world.get(entity, roster.cls) for entity in filter(is_due, entities))

    def through(call: Call) -> Call:
        def start(script: Any, *values: Any) -> None:
            entity = place_of(script)[1]
            ledger.note_start((entity,))
            try:
                if inspect.iscoroutine(result := call(script, *values)):
                    coroutines.step_ahead(roster.start_coroutine(entity, result))
            except BaseException:
                if world.epoch == epoch and entity in ledger.started:
                    ledger.undo_start(entity)
                    ledger.unsubscribe(entity)
                    roster.disable([entity], True)
                raise

        return start

    if hook.function is None:
        ledger.note_start(list(filter(is_due, entities)))
        return
    with world._marker(roster.cls.__name__):
        outcome = hook.run(scripts, through)
        failed = [entity for entity, _ in outcome.errors]
        roster.settle(hook, outcome, entities, epoch)
    if outcome.refusal is not None:
        roster.disable(failed := list(filter(is_due, entities)), True)
    if failed and reports.are_isolated():
        log.error(
            "The script %s did not start, and is disabled.", named(roster.cls.__name__, failed)
        )


def frame_pass(world: World, roster: Roster, hook: Hook, reports: Reports) -> None:
    ledger, epoch = roster.ledger, world.epoch
    entities, flags = ledger.line_up()
    if not entities:
        return
    with world._marker(roster.cls.__name__):
        outcome = hook.run(lambda: compress(roster.references[hook.name].of(entities), flags))
        failed = roster.settle(hook, outcome, entities, epoch)
    if (failed or ledger.strikes) and world.epoch == epoch:
        out = ledger.count_strikes(hook.name, failed)
        if out and reports.are_isolated():
            name = named(hook.label, out)
            log.error("The script %s failed %d times in a row, and is now disabled.", name, STRIKES)
            roster.disable(out, True)
