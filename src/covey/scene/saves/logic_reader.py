"""Giving a world the events and the change ticks of a save, and its systems their state.

A part that no longer fits the game is named in the log, and costs nothing else.
"""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from covey.ecs._core import (
    Channel,
    CommandLog,
    Record,
    Removed,
    ResourceArgument,
    assign,
    field_values,
    revive,
)
from covey.ecs.cloning.cloner import Cloner
from covey.ecs.entity import Entity
from covey.ecs.errors import CoveyError
from covey.ecs.external import is_lasting_resource
from covey.ecs.observers import OnAdd, OnLoad, OnRemove
from covey.ecs.parameters import ChannelParameter, LocalParameter
from covey.ecs.system import SystemRunner
from covey.ecs.world import World
from covey.reflect.absent import Absent
from covey.reflect.descriptor import DESCRIPTORS, Mutable
from covey.reflect.errors import ConversionError, refusals
from covey.reflect.graph_decoder import GraphDecoder
from covey.reflect.origins import is_engine
from covey.resumable import NotResumable, Routine
from covey.scene.loading.known import name_in_files
from covey.scene.saves.addresses import RunningGame
from covey.scene.saves.logic import (
    Logic,
    Observer,
    Queue,
    Systems,
    SystemState,
    is_of_outside,
    pool_name,
)
from covey.scene.saves.stand_ins import places_of
from covey.scene.saves.substitution import substitute
from covey.schedule.class_systems import class_systems_of
from covey.schedule.coroutine_handle import CoroutineHandle, CoroutineState
from covey.schedule.coroutines import Coroutines, routines_in

_log = logging.getLogger("covey")
_NUMBERED = ("observer", "coroutine")
_MOMENTS: dict[str, Any] = {each.__name__: each for each in (OnAdd, OnRemove, OnLoad)}


@dataclass
class LogicReader:
    file: str
    logic: Logic
    game: RunningGame
    decoder: GraphDecoder
    is_of_running_game: bool
    done: set[int] = field(default_factory=set)
    """The ids of the runners, instances and plugins that have got their state."""
    postponed: list[tuple[str, Any]] = field(default_factory=list)
    """What needs a class that is not known: an "observer" or a "coroutine" with its number, or the
    name of a plugin with an item of its state."""
    awaited: dict[str, str] = field(default_factory=dict)
    """The names of those classes, by their places."""
    _alive: list[object] = field(default_factory=list)

    def __covey_clone__(self, cloner: Cloner) -> "LogicReader":
        twin = cloner.by_attributes(self, done=cloner.pair(self.done, set[int]()))
        cloner.last(lambda: twin.done.update(id(cloner[key]) for key in self.done if key in cloner))
        return twin

    @property
    def world(self) -> World:
        return self.game.world

    @property
    def systems(self) -> Systems:
        return self.logic.systems

    def put_events(self, is_in_frame: bool) -> None:
        """Nobody has read anything until `put_systems` says otherwise."""
        world = self.world
        own = [queue for kind, queue in world._event_queues.items() if not is_of_outside(kind)]
        own += world._removal_queues.values()
        for queue in own:
            queue.set_state()
        for channel in world._channels:
            if channel._origin()[0] in own:
                channel._position = 0, 0
        for saved in self.logic.queues:
            with self._guarded(f"The events {saved.kind[0]} are"):
                self._put_queue(saved, is_in_frame)

    def _put_queue(self, saved: Queue, is_in_frame: bool) -> None:
        world, kind = self.world, self.game.class_at(*saved.kind, None)
        role = getattr(getattr(getattr(kind, "__schema__", None), "options", None), "role", None)
        if role != ("component" if saved.is_of_removals else "event"):
            if saved.items:
                raise ConversionError("The game has no such class.")
            return
        queue = world._removals_of(kind) if saved.is_of_removals else world._queue_for(kind)
        end = saved.first + len(saved.items)
        queue.set_state(b"", end)
        if saved.is_of_removals:
            packed, objects = (
                np.array(saved.items, np.int64).reshape(len(saved.items)).tobytes(),
                {},
            )
        else:
            events = [self._record(kind, each) for each in saved.items]
            queue.set_state(b"", saved.first)
            for event in events:
                queue.send(event)
            packed, _, _, objects = queue.state()
        ends = [min(each, end) for each in saved.ends]
        if is_in_frame and not self.logic.is_in_frame:  # They are not to age as this frame ends.
            ends[0] = saved.first
        queue.set_state(packed, saved.first, tuple(ends), objects)
        if self.logic.is_in_frame and not is_in_frame:
            was, queue.read_in_steps = (
                queue.read_in_steps,
                saved.is_held,
            )  # No reader may be bound yet.
            queue.end_frame(True)
            queue.read_in_steps = was

    def _record(self, kind: type, plain: Any) -> Any:
        record = DESCRIPTORS[kind].read(plain, Any, self.decoder)
        self.decoder.finish()
        return record

    def await_only(self, stand_ins: list[Any], *, is_pending: bool) -> None:
        """Put all that was postponed and needs none of these. `put_rest` may yet be to come."""
        self.awaited = places_of(stand_ins)
        if not self.postponed:
            return
        postponed, self.postponed[:] = self.postponed[:], []
        if not is_pending:  # Those that have been bound since have a state of their own.
            instances = class_systems_of(self.world).values()
            for each in (*self.game.runners.values(), *self.world._rewindables, *instances):
                self._is_new(each)
        plugins = {type(each).__name__: each for each in self.world._rewindables}
        for name, plain in postponed:
            if name in plugins and not self._postpones(name, plain, plain):
                with self._guarded(f"The state of {name} is"):
                    plugins[name].from_save([self._read(plain)])
        if not is_pending:
            observers, coroutines = ([n for k, n in postponed if k == kind] for kind in _NUMBERED)
            self._put_running(observers, coroutines)

    def _postpones(self, kind: str, key: Any, plain: Any) -> bool:
        waits = bool(self.awaited) and self.decoder.mentions(plain, self.awaited)
        self.postponed += [(kind, key)] * waits
        return waits

    def put_systems(self) -> None:
        """Give their state to the plugins, systems and instances that have not got it yet."""
        self.game.refresh()
        if replacements := self.decoder.settle():
            substitute(self.world, replacements, [])
        for plugin in self.world._rewindables:
            name = type(plugin).__name__
            if name in self.systems.plugins and self._is_new(plugin):
                with self._guarded(f"The state of {name} is"):
                    plain = self.systems.plugins[name]
                    if plugin.is_saved_by_type:
                        plain = [each for each in plain if not self._postpones(name, each, each)]
                    plugin.from_save(self.decoder.whole(plain, Any))
        self.game.refresh()
        for key, runner in self.game.runners.items():
            if self._is_new(runner):
                self._put_system(key, runner, self.systems.states.get(key))
        for name, instance in class_systems_of(self.world).items():
            if name in self.systems.instances and self._is_new(instance):
                with self._guarded(f"The fields of the system {name} are"):
                    fill_like(instance, self.decoder.whole(self.systems.instances[name], Any))
        self._revive()

    def put_rest(self) -> None:
        """Bind the one-offs, subscribe the observers, and resume the coroutines."""
        game, world = self.game, self.world
        game.extra_runners.clear()
        self.put_systems()
        for number, one_off in enumerate(self.systems.one_offs):
            with self._guarded("A system that had been run once is"):
                if (
                    callable(function := self._read(one_off.function))
                    and type(function) is not Absent
                ):
                    runner = (
                        world._observers.runner_for(function)
                        if one_off.is_observer
                        else world._one_off(function)
                    )
                    game.extra_runners[f"one-off {number}"] = runner
        coroutines = self.systems.coroutines if self.is_of_running_game else ()
        self._put_running(range(len(self.systems.observers)), range(len(coroutines)))

    def _put_running(self, observers: Sequence[int], coroutines: Sequence[int]) -> None:
        game, saved = self.game, self.systems.observers
        game.refresh()
        for number in observers:
            with self._guarded("An observer is"):
                plain = [saved[number].kind[1], saved[number].handler]
                if not self._postpones("observer", number, plain):
                    self._subscribe(number, saved[number])
        self.put_systems()
        for number in observers:
            if (maker := saved[number].maker) in game.runners and number in game.subscriptions:
                game.subscriptions[number]._maker = game.runners[maker].cursor
        for number in coroutines:
            name, plain = self.systems.coroutines[number]
            with self._guarded(f"The coroutine {name} is"):
                if plain is not None and not self._postpones("coroutine", number, plain):
                    self._resume(game.handles.setdefault(number, CoroutineHandle._ended()), plain)
        self._revive()

    def _put_system(self, key: str, runner: SystemRunner, state: SystemState | None) -> None:
        """A game's system that is newer than the save takes all that was loaded as seen."""
        system, world = runner.system, self.world
        is_newer = system.role in ("system", "condition") and not is_engine(
            system.namespace.get("__name__")
        )
        if not self.is_of_running_game and key not in self.game.extra_runners:
            state, is_newer = None, False
        if state is not None or is_newer:
            runner.cursor.marks = min(state.last_run, self.logic.tick) if state else world._tick, 0
            world._tick += state is None
        for (name, parameter), argument in zip(
            system.parameters.items(), runner.arguments, strict=True
        ):
            with self._guarded(f"The state of {name} in {system.name} is"):
                value = argument.value
                if isinstance(parameter, LocalParameter) and isinstance(argument, ResourceArgument):
                    self._put_local(argument, state.locals.get(name) if state else None)
                elif isinstance(parameter, ChannelParameter) and state and name in state.positions:
                    _put_position(parameter, value, state.positions[name])
                elif isinstance(argument, CommandLog):
                    if (pool := world._owed_pools.pop((pool_name(key, name), 0), None)) is not None:
                        argument.set_state(*pool)
                    if state and name in state.commands:
                        value._wait_again(self._read(state.commands[name]))

    def _put_local(self, argument: ResourceArgument, saved: tuple[str, Any] | None) -> None:
        slot = argument.slot
        if not is_lasting_resource(slot.kind):
            return
        if saved is None or saved[0] != name_in_files(slot.kind):
            if self.is_of_running_game and not is_engine(slot.kind.__module__):
                slot.put(slot.kind())
        elif isinstance(slot.value, Record):
            fill_like(slot.value, self._record(slot.kind, saved[1]))
        elif type(value := self._read(saved[1])) is slot.kind and value is not slot.value:
            slot.put(value)

    def _subscribe(self, number: int, saved: Observer) -> None:
        observers = self.world._observers
        kind, handler = self._read(saved.kind[1]), self._read(saved.handler)
        if type(handler) is Absent or type(kind) is Absent:
            return
        if not all(self.world.is_alive(Entity(e)) for e in (saved.entity, saved.owner) if e):
            return  # It has been despawned while the observer was postponed.
        kind = _MOMENTS[saved.kind[0]][kind] if saved.kind[0] else kind
        entity = None if saved.entity is None else Entity(saved.entity)
        made = observers.subscribe(kind, handler, entity, self._read(saved.priority), saved.owner)
        if (runner := self.game.runners.get(saved.before or "")) is not None:
            for later in (each for each in observers.of_program() if each._runner is runner):
                made._rank = made._rank[0], later._rank[1] - 1 / (number + 2)
        made._hand_over_to(own := self.game.subscription(number))
        assert own._runner is not None
        self.game.extra_runners[f"observer {number}"] = own._runner

    def _resume(self, handle: CoroutineHandle, plain: Any) -> None:
        state = CoroutineState(*self._read(plain))
        if not isinstance(state.owner, Coroutines) or not isinstance(state.routine, Routine):
            raise ConversionError("Its code or its system has changed, or could not be stored.")
        for routine in routines_in(state.routine):
            for name, cell in routine.cells.items():
                if name[0] == "@" and any(
                    type(each) is Absent for each in DESCRIPTORS[type(cell)].split(cell)
                ):
                    raise ConversionError(
                        "What it awaits or loops over has changed, or could not be stored."
                    )
        conditions = tuple(each for each in state.conditions if type(each) is not Absent)
        handle._resume(state._replace(conditions=conditions))

    def _read(self, plain: Any) -> Any:
        return self.decoder.whole(plain, Any)

    def _is_new(self, owner: object) -> bool:
        is_new = id(owner) not in self.done
        self.done.add(id(owner))
        self._alive += [owner] * is_new
        return is_new

    def _revive(self) -> None:
        for reference in self.game.references:
            revive(reference, self.world)

    @contextmanager
    def _guarded(self, subject: str) -> Iterator[None]:
        try:
            with refusals():
                yield
                self.decoder.commit()
        except (ConversionError, CoveyError, NotResumable, RecursionError) as problem:
            _log.warning("In %s: %s left out. %s", self.file, subject, problem)


def _put_position(parameter: ChannelParameter, reader: Channel, position: tuple[int, int]) -> None:
    is_of_removals = parameter.channel is Removed
    if is_of_removals or not is_of_outside(parameter.kind):
        packed, first, _, _ = reader._origin()[0].state()
        end = first + len(packed) // (8 if is_of_removals else parameter.kind.__schema__.size)
        reader._position = min(position[0], end), min(position[1], end)


def fill_like(target: Any, source: Any) -> None:
    """Give an object the contents of another of its class. A record keeps its transient fields."""
    descriptor = DESCRIPTORS[type(target)]
    if source is target or type(source) is not type(target):
        return
    if isinstance(target, Record):
        for each, item in zip(
            vars(type(target))["__schema__"].fields, field_values(source), strict=True
        ):
            if not each.options.transient:
                assign(target, each.name, item)
    elif isinstance(descriptor, Mutable):
        descriptor.fill(target, descriptor.split(source))
