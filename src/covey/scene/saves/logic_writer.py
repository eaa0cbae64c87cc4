"""Taking the state of systems, events, observers and coroutines out of a world."""

from collections import deque
from collections.abc import Iterator
from typing import Any

import msgspec
import numpy as np

from covey import EventReader, EventWriter, OnAdd, Subscription, Time, World
from covey.app.frame import FrameRunner
from covey.ecs._core import CommandLog, Cursor, EventChannel, EventQueue, Record, ResourceArgument
from covey.ecs.external import is_external, is_lasting, is_lasting_resource
from covey.ecs.parameters import LocalParameter
from covey.ecs.program import fixed_objects
from covey.ecs.system import SystemRunner
from covey.ecs.world import PoolKey
from covey.reflect.descriptor import DESCRIPTORS
from covey.reflect.graph_encoder import GraphEncoder, Location
from covey.reflect.graphs import Undecoded
from covey.reflect.origins import is_engine
from covey.scene.loading.registry import TypeRegistry, name_in_files, resource_names
from covey.scene.saves.addresses import RunningGame
from covey.scene.saves.logic import (
    Logic,
    Observer,
    OneOff,
    SavedQueue,
    Systems,
    SystemState,
    is_of_outside,
    pool_name,
)
from covey.scene.saves.one_offs import callables_of_program
from covey.scene.saves.parameters import is_engines, is_saved_local, kinds_of
from covey.scene.saves.postponed import PostponedWriter
from covey.scene.saves.resuming import Resumption
from covey.scene.saves.unclaimed_state import UnclaimedState
from covey.scene.saves.unknown_data import UnknownData
from covey.schedule.class_systems import class_systems_of
from covey.schedule.coroutines import AllCoroutines


class LogicWriter:
    """Making it gives numbers to all that the save's objects may refer to."""

    def __init__(self, world: World) -> None:
        self.game = game = RunningGame(world, TypeRegistry(world))
        self.encoder = GraphEncoder(game)
        self._world = world
        self._pending = world.extension(Resumption).pending
        if self._pending is not None:  # The last load has yet to take effect.
            game.handles, game.subscriptions = (
                self._pending.game.handles,
                self._pending.game.subscriptions,
            )
            game.unsettled = self._pending.decoder.unsettled()
            return
        self._observers = world._observers.of_state()
        self._of_program = world._observers.of_program()
        self._coroutines = world.extension(AllCoroutines).states()
        game.handles = dict(enumerate(self._coroutines))
        game.subscriptions = dict(enumerate(self._observers))
        self._postponed = PostponedWriter(world, game)
        game.extra_runners = {
            f"observer {n}": s._runner for n, s in enumerate(self._observers) if s._runner
        }
        owners = [state.owner._runner for state in self._coroutines.values()]
        known = {None, *game.runners.values()}
        unlisted = [each for each in owners if isinstance(each, SystemRunner) and each not in known]
        remembered = [each for each in world._one_offs.values() if not is_engines(each)]
        self._one_offs = list(dict.fromkeys([*remembered, *unlisted]))
        game.extra_runners |= {f"one-off {n}": each for n, each in enumerate(self._one_offs)}
        game.refresh()
        self._plugins = {type(each).__name__: each.to_save() for each in world._rewindables}
        if (unclaimed := world.find_extension(UnclaimedState)) is not None:
            self._plugins = unclaimed.by_name | self._plugins

    def pool_keys(self) -> dict[CommandLog, PoolKey]:
        """The keys that are surer than a system's name. An observer that has ended gets none."""
        world = self._world
        ended = [log for log in world._logs if log.cursor in world._observers.ended]
        keys = {log: ("", len(world._owed_pools) + at) for at, log in enumerate(ended)}
        for key, runner in self.game.runners.items() if self._pending is None else ():
            for name, argument in zip(runner.system.parameters, runner.arguments, strict=True):
                if isinstance(argument, CommandLog):
                    keys[argument] = pool_name(key, name), 0
        return keys

    def plain(self) -> Any:
        world, frame = self._world, self._world.find_extension(FrameRunner)
        names = resource_names(world)
        slots = {names[kind]: s for kind, s in world._slots.items() if s.value is not None}
        resources = {
            name: self._write(slot.value, f"the resource {name}")
            for name, slot in slots.items()
            if not isinstance(slot.value, Record) and is_lasting_resource(slot.kind)
        }
        unknown = [
            p for each in world.extension(UnknownData).remainders for p in each.resources.items()
        ]
        has_started, unentered = self._progress(frame)
        logic = Logic(
            tick=world._tick,
            is_in_frame=frame is not None and frame.is_running,
            has_started=has_started,
            unentered=unentered,
            announced=[
                name_in_files(c)
                for c in world._stores
                if world._observers.are_listening((OnAdd, c), None)
            ],
            marks={
                name: (s.marks[0], s.marks[1])
                for name, s in slots.items()
                if not is_external(s.kind)
            },
            resources={name: self._write(each, name) for name, each in unknown} | resources,
            queues=list(self._queues()),
            systems=Systems({}, {}, {}, [], [], []),
        )
        plain = msgspec.to_builtins(logic)
        self.encoder.finish()
        self.game.is_in_logic = True
        if self._pending is None:
            plain["systems"] = msgspec.to_builtins(
                self._postponed.added_to(self._systems(), self._write)
            )
        else:
            earlier = msgspec.json.decode(msgspec.json.encode(self._pending.systems))
            plain["systems"] = self._write(Undecoded(earlier, self._pending.decoder), "a system")
        self.encoder.finish()
        self.game.is_in_logic = False
        return plain

    def _progress(self, frame: FrameRunner | None) -> tuple[bool, list[str]]:
        """Whether Startup has begun, and the states that have yet to be entered."""
        pending = self._pending
        if frame is None:
            return (pending.is_of_running_game, pending.logic.unentered) if pending else (False, [])
        has_started = pending.is_of_running_game if pending else not frame.owes_start_up
        return has_started, list(map(name_in_files, frame.unentered_states()))

    def _write(self, value: Any, place: str) -> Any:
        self.encoder.place = Location(place, place.__str__)
        return self.encoder.part(value, Any)

    def _fields_of(self, record: Any, place: str) -> Any:
        self.encoder.place = Location(place, place.__str__)
        return DESCRIPTORS[type(record)].write(record, Any, self.encoder)

    def _queues(self) -> Iterator[SavedQueue]:
        world = self._world
        for kind, queue in world._event_queues.items():
            if not is_of_outside(kind):
                events = EventReader[Any](queue, Cursor(world, None)) if is_lasting(kind) else ()
                items = [self._fields_of(each, f"the event {kind.__name__}") for each in events]
                yield from self._queue(kind, queue, False, items)
        for component, queue in world._removal_queues.items():
            yield from self._queue(
                component, queue, True, np.frombuffer(queue.packed(), np.int64).tolist()
            )

    def _queue(
        self, kind: type, queue: EventQueue, is_of_removals: bool, items: list[Any]
    ) -> Iterator[SavedQueue]:
        packed, first, ends, _ = queue.state()
        if packed and not items:  # They are transient, and count as dropped.
            first += len(EventReader[Any](queue, Cursor(self._world, None)))
        if first or items:
            place = self.game.place_of_class(kind) or ""
            time = getattr(self._world._slots.get(Time), "value", None)
            is_held = queue.read_in_steps and time is not None and time.delta > 0
            yield SavedQueue(
                (name_in_files(kind), place), is_of_removals, first, ends, items, is_held
            )

    def _systems(self) -> Systems:
        instances = class_systems_of(self._world).items()
        callables = callables_of_program(self._world) if self._one_offs else {}
        homes = {id(each): name for name, each in callables.items()}
        states = {key: self._state_of(runner) for key, runner in self.game.runners.items()}
        return Systems(
            states=states,
            instances={name: self._write(each, f"the system {name}") for name, each in instances},
            plugins={
                n: self._write(each, n) for n, each in self._plugins.items() if each is not None
            },
            one_offs=[self._one_off(each, homes) for each in self._one_offs],
            observers=list(map(self._observer, self._observers)),
            coroutines=[
                (state.name, self._coroutine(state)) for state in self._coroutines.values()
            ],
            valuable=list(self._valuable(states)),
        )

    def _valuable(self, states: dict[str, SystemState]) -> Iterator[tuple[str, str]]:
        """What the game's own systems hold, other than empty containers and what is no state."""
        for key, runner in self.game.runners.items():
            arguments = dict(zip(runner.system.parameters, runner.arguments, strict=True))
            state = states[key]
            for name in () if is_engines(runner) else (*state.locals, *state.commands):
                if name in state.commands or not _is_empty(arguments[name].slot.value):  # type: ignore[attr-defined]
                    yield key, name
        instances = class_systems_of(self._world)
        given = set(map(id, fixed_objects(self._world).values())) if instances else ()
        for name, instance in instances.items():
            fields = () if is_engine(type(instance).__module__) else vars(instance).values()
            if not all(_is_empty(each) or id(each) in given for each in fields):
                yield name, ""

    def _state_of(self, runner: SystemRunner) -> SystemState:
        state, system = SystemState(max(runner.cursor.marks), kinds_of(runner)), runner.system.name
        pairs = zip(runner.system.parameters.items(), runner.arguments, strict=True)
        for (name, parameter), argument in pairs:
            value = argument.value
            if isinstance(parameter, LocalParameter) and isinstance(argument, ResourceArgument):
                value = argument.slot.value
                write = self._fields_of if isinstance(value, Record) else self._write
                if is_saved_local(parameter.kind):
                    state.locals[name] = write(value, f"the Local {name} of {system}")
            elif isinstance(value, EventChannel) and not isinstance(value, EventWriter):
                state.positions[name] = value._position[0], value._position[1]
            elif isinstance(argument, CommandLog) and (waiting := value._waiting()):
                state.commands[name] = self._write(waiting, f"a command of {system}")
        return state

    def _one_off(self, runner: SystemRunner, homes: dict[int, str]) -> OneOff:
        """One that cannot be stored is worth no word, unless it has Locals or coroutines."""
        has_local = any(
            isinstance(each, LocalParameter) for each in runner.system.parameters.values()
        )
        matters = has_local or any(
            state.owner._runner is runner for state in self._coroutines.values()
        )
        function = runner.system.function
        home = homes.get(id(function))
        if not matters and (
            not hasattr(function, "__globals__") or self.game.name_of_function(function) is None
        ):
            return OneOff(None, False, home)
        plain = self._write(function, runner.system.name)
        return OneOff(plain, runner.system.role == "observer", home)

    def _observer(self, subscription: Subscription) -> Observer:
        key, handler, entity, priority, owner = subscription._terms
        assert subscription._runner is not None
        place = f"the observer {subscription._runner.system.name}"
        moment, kind = (key[0].__name__, key[1]) if isinstance(key, tuple) else ("", key)
        maker = self.game._key_of(subscription._maker)
        kind, handler, priority = (self._write(each, place) for each in (kind, handler, priority))
        rivals = (each for each in self._of_program if each._terms.key == key)
        later = (each for each in rivals if each._rank[1] > subscription._rank[1])
        before = next((self.game._key_of(s._runner.cursor) for s in later if s._runner), None)
        owner = owner and int(owner)
        return Observer((moment, kind), handler, entity, owner, priority, maker, before)

    def _coroutine(self, state: Any) -> Any:
        place = f"the coroutine {state.name}"
        remedy = "`del` the variable before the coroutine waits"
        self.encoder.place = Location(place, place.__str__, remedy)
        if state.obstacle is None:
            return self.encoder.part(list(state), Any)
        self.encoder.leave_out(state.obstacle)
        return None


def _is_empty(value: Any) -> bool:
    is_container = isinstance(value, list | dict | set | tuple | deque)
    return value is None or is_external(type(value)) or (is_container and not len(value))
