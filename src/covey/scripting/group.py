"""All scripts of one type in one world, from their start to their end."""

from __future__ import annotations

import math
from collections.abc import Callable, Coroutine, Iterable
from functools import partial
from typing import TYPE_CHECKING, Any

from covey.ecs.commands import Commands
from covey.ecs.entity import Entity, EntityLike
from covey.ecs.observers import OnRemove
from covey.ecs.query_spec import With
from covey.ecs.subscription import Subscription
from covey.schedule.coroutine_handle import CoroutineHandle
from covey.scripting.coroutines import OwnCoroutines
from covey.scripting.definition import FRAME_HOOKS, HOOKS
from covey.scripting.hook import Hook, PassResult
from covey.scripting.listener import Listener, listening
from covey.scripting.references import References
from covey.scripting.reports import named
from covey.scripting.status import ScriptStatus

if TYPE_CHECKING:
    from covey.scripting.world_scripts import WorldScripts


class ScriptGroup:
    """All the scripts of one type in one world.

    It observes each removal, so it can tell by counting when new scripts have come.
    """

    def __init__(self, scripts: WorldScripts, cls: Any) -> None:
        self.cls = cls
        self.status = ScriptStatus()
        self.hooks = {name: Hook(scripts.world, cls, name) for name in HOOKS}
        self._scripts = scripts
        self._world = scripts.world
        self.references = self._no_references()
        self.coroutines: dict[int, OwnCoroutines] = {}
        self._removals: Subscription | None = None
        if not self._world._is_shared:
            self._watch()

    @property
    def disabled(self) -> dict[int, bool]:
        return self.status.disabled

    def newcomers(self) -> list[int]:
        """The entities whose scripts are to start, in their order."""
        status = self.status
        if self._removals is None:
            self._watch()
        if count := self._count_strangers():
            for part in self._world._stores[self.cls].parts:  # Mostly they are in the last rows.
                status.unstarted |= set(part.table.entities()[-count:].tolist()) - status.started
            if self._count_strangers():
                self.take_stock()
        return sorted(status.unstarted.difference(status.disabled)) if status.unstarted else []

    def set_enabled(self, entity: int, enabled: bool) -> None:
        if self._admit(entity):
            with self._scripts.reports:
                self.status.enable(entity) if enabled else self.disable([entity], False)

    def disable(self, entities: Iterable[int], for_failing: bool) -> None:
        for entity in filter(self._admit, entities):
            self.status.disable(entity, for_failing)
            self._cancel_coroutines(entity)

    def start_coroutine(self, entity: int, coroutine: Coroutine[Any, Any, Any]) -> CoroutineHandle:
        own = self.coroutines_of(entity)
        handle = own.start(coroutine, Entity(entity))
        if self._admit(entity) and entity not in self.disabled:
            self.coroutines[entity] = own
        else:
            handle.cancel()
        return handle

    def coroutines_of(self, entity: int) -> OwnCoroutines:
        own = self.coroutines.get(entity)
        return own or OwnCoroutines(self._world, self._scripts.coroutines, self.cls, entity)

    def is_to_hear(self, entity: int) -> bool:
        return entity not in self.status.disabled and self._scripts.is_playing()

    def listener(self, owner: int, handler: Callable[..., object]) -> Listener:
        return Listener(self._world, handler, self, owner, self._scripts.successors)

    def observe(
        self,
        owner: int,
        kind: Any,
        handler: Callable[..., object],
        entity: EntityLike | None,
        priority: float,
    ) -> Subscription:
        observers, owned = self._world._observers, self.status.subscriptions
        made = observers.subscribe(
            kind, listening(handler, partial(self.listener, owner)), entity, priority, int(owner)
        )
        made._maker = None  # It ends with the script, and not with the system that was running.
        if self._admit(owner):
            owned[owner] = (*(each for each in owned.get(owner, ()) if each._runner), made)
        else:
            made.close()
        return made

    def end(self, entity: int) -> PassResult:
        """Cancel its coroutines, stop it, and forget it. What comes of `stop` is left to settle."""
        hook, outcome = self.hooks["stop"], PassResult()
        self._cancel_coroutines(entity)
        try:
            if hook.function and entity in self.status.started:
                self.status.undo_start(entity)  # At close, `stop` may despawn its own entity.
                outcome = hook.run(lambda: iter([self._world.get(Entity(entity), self.cls)]))
        finally:
            self.status.forget(entity)
            for references in self.references.values():
                references.pop(entity, None)
        return outcome

    def settle(self, hook: Hook, outcome: PassResult, entities: list[int], epoch: int) -> list[int]:
        """Apply the commands of a pass over these, and report. Returns those that have failed."""
        if outcome.refusal is not None:
            self._scripts.reports.add(named(hook.label, entities), outcome.refusal)
            return entities
        outcome.apply_commands(self._world, epoch)
        for entity, error in outcome.errors:
            self._scripts.reports.add(named(hook.label, [entity]), error)
        return list(dict.fromkeys(entity for entity, _ in outcome.errors))

    def rewind(self, status: ScriptStatus, coroutines: dict[int, OwnCoroutines]) -> None:
        self.status.break_off()
        self.status = status
        self.references = self._no_references()
        self.coroutines = coroutines

    def reload(self, cls: Any) -> None:
        for hook in self.hooks.values():
            hook.read(cls)
        self.status.strikes.clear()
        for entity in [each for each, has_failed in self.disabled.items() if has_failed]:
            self.status.enable(entity)
        old, self.cls = self.cls, cls
        self.references = self._no_references()
        if self._removals is not None:
            self._removals.close()
        self._watch()
        for entity in list(self.coroutines) if cls is not old else ():
            self._cancel_coroutines(entity)  # Their `self` is of the old class.

    def disband(self) -> None:
        """Its type is no script any more, or has been merged with another. No `stop` runs."""
        if self._removals is not None:
            self._removals.close()
        for entity in sorted(self.status.started | self.status.unstarted):
            self._cancel_coroutines(entity)
            self.status.forget(entity)

    def _no_references(self) -> dict[str, References]:
        return {name: References(self._world, self.cls) for name in FRAME_HOOKS}

    def _count_strangers(self) -> int:
        return len(self._holders) - len(self.status.started) - len(self.status.unstarted)

    def _watch(self) -> None:
        cls = self.cls
        removal = OnRemove[cls]  # type: ignore[valid-type]
        subscribe = self._world._observers.subscribe
        self._removals = subscribe(removal, self._on_remove, None, -math.inf, is_internal=True)
        self._holders = self._world.query(Entity, where=With[cls])  # type: ignore[valid-type]
        self.take_stock()

    def take_stock(self) -> None:
        status, present = self.status, set[int]()
        for part in self._world._stores[self.cls].parts:
            present.update(part.table.entities().tolist())
        status.unstarted |= present - status.started
        if self._count_strangers():  # Some went unwatched.
            for entity in sorted((status.started | status.unstarted) - present):
                self._cancel_coroutines(entity)
                status.forget(entity)

    def _on_remove(self, event: OnRemove[Any], commands: Commands) -> None:
        entity, epoch, reports = int(event.entity), self._world.epoch, self._scripts.reports

        def settle(_: object) -> None:
            with reports:
                self.settle(self.hooks["stop"], outcome, [entity], epoch)

        outcome = self.end(entity)
        if outcome.commands or outcome.errors or outcome.refusal or reports.are_waiting:
            commands.run(settle)  # That is when the script has gone.

    def _admit(self, entity: int) -> bool:
        """Whether the script is there, and is to stay. From then on, it has a status."""
        is_leaving = (entity, self.cls) in self._world._hooks._announced
        if is_leaving or not self._world.has(Entity(entity), self.cls):
            return False
        if entity not in self.status.started:
            self.status.unstarted.add(int(entity))
        return True

    def _cancel_coroutines(self, entity: int) -> None:
        if own := self.coroutines.pop(entity, None):
            errors: list[Exception] = []
            own.cancel(errors)
            self._scripts.reports.add_of_coroutines(errors)
