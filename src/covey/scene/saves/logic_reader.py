"""Giving a loaded world's systems, observers and coroutines their state, as they are bound."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from covey import CoroutineHandle, Coroutines, Entity, OnAdd, OnLoad, OnRemove
from covey.plugin import Cloner
from covey.reflect.absent import Absent
from covey.reflect.descriptor import DESCRIPTORS
from covey.reflect.errors import ConversionError
from covey.reflect.unknown import Unknown
from covey.resumable import Routine
from covey.scene.saves.logic import Observer, OneOff
from covey.scene.saves.one_offs import callables_of_program
from covey.scene.saves.queue_reader import QueueReader
from covey.scene.saves.reading import fill_like
from covey.scene.saves.stand_ins import places_of
from covey.scene.saves.state_reader import StateReader
from covey.scene.saves.substitution import substitute
from covey.scene.saves.unclaimed_state import UnclaimedState
from covey.schedule.class_systems import class_systems_of
from covey.schedule.coroutine_handle import CoroutineState
from covey.schedule.coroutines import routines_in

_PLACEHOLDERS = (Absent, Unknown)
_NUMBERED = ("observer", "coroutine")
_MOMENTS: dict[str, Any] = {each.__name__: each for each in (OnAdd, OnRemove, OnLoad)}


@dataclass
class LogicReader(QueueReader, StateReader):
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

    def await_only(self, stand_ins: list[Any], *, is_pending: bool) -> None:
        """Put all that was postponed and needs none of these. `put_rest` may yet be to come."""
        self.awaited = places_of(stand_ins)
        self.game.queries.put_ticks()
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
        self._put_plugins(are_last=False)
        self.game.refresh()
        for key, runner in self.game.runners.items():
            if self._is_new(runner):
                self._put_system(key, runner, self.systems.states.get(key))
        for name, instance in class_systems_of(self.world).items():
            if name in self.systems.instances and self._is_new(instance):
                with self._guarded(f"The fields of the system {name} are"):
                    fill_like(instance, self.decoder.whole(self.systems.instances[name], Any))
        self._put_plugins(are_last=True)
        self._revive()

    def _put_plugins(self, are_last: bool) -> None:
        for plugin in (each for each in self.world._rewindables if each.is_loaded_last == are_last):
            name = type(plugin).__name__
            if name in self.systems.plugins and self._is_new(plugin):
                with self._guarded(f"The state of {name} is"):
                    plain = self.systems.plugins[name]
                    if plugin.is_saved_by_type:
                        plain = [each for each in plain if not self._postpones(name, each, each)]
                    if own := plugin.from_save(self.decoder.whole(plain, Any)):
                        self.replace_loaded(own)

    def _keep_unclaimed(self) -> None:
        present = {type(each).__name__ for each in self.world._rewindables}
        for name in sorted(self.systems.plugins.keys() - present):
            with self._guarded(f"The state of {name} is"):
                state = self.decoder.whole(self.systems.plugins[name], Any)
                self.world.extension(UnclaimedState).by_name[name] = state

    def replace_loaded(self, replacements: dict[int, Any]) -> None:
        """Put objects wherever the loaded ones with these ids are, or have yet to be read."""
        self.decoder.commit()
        objects = self.decoder.objects
        substitute(self.world, replacements, loaded := list(objects.values()))
        objects |= {
            n: replacements.get(id(old), old) for n, old in zip(objects, loaded, strict=True)
        }

    def put_rest(self) -> None:
        """Bind the one-offs, subscribe the observers, and resume the coroutines."""
        self.game.extra_runners.clear()
        self.put_systems()
        self._keep_unclaimed()
        callables = callables_of_program(self.world) if self.systems.one_offs else {}
        for number, one_off in enumerate(self.systems.one_offs):
            with self._guarded("A system that had been run once is"):
                self._bind(f"one-off {number}", one_off, callables.get(one_off.home or ""))
        coroutines = self.systems.coroutines if self.is_of_running_game else ()
        self._put_running(range(len(self.systems.observers)), range(len(coroutines)))
        if self.is_of_running_game:
            self._reset_later_one_offs()
            self._report_unclaimed(self.is_awaited)

    def is_awaited(self, key: str) -> bool:
        """Whether the system of this key is a hook or an observer that waits for a class."""
        observers = (f"observer {n}" for kind, n in self.postponed if kind == "observer")
        return key.startswith(tuple(f"{n}." for n in self.awaited.values())) or key in observers

    def _bind(self, key: str, saved: OneOff, of_program: Any) -> None:
        """What the save has loaded may call its copy of the function, and the program its own."""
        world, functions = self.world, (of_program, self._read(saved.function))
        if own := [
            each for each in functions if callable(each) and type(each) not in _PLACEHOLDERS
        ]:
            bind = world._observers.runner_for if saved.is_observer else world._one_off
            runner = self.game.extra_runners[key] = bind(own[0])
            if not saved.is_observer:
                world._one_offs[own[-1]] = runner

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

    def _subscribe(self, number: int, saved: Observer) -> None:
        observers = self.world._observers
        kind, handler = self._read(saved.kind[1]), self._read(saved.handler)
        if Unknown in (type(handler), type(kind)):
            raise ConversionError("The game has not imported its code or its event.")
        if Absent in (type(handler), type(kind)):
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
        conditions = tuple(each for each in state.conditions if type(each) not in _PLACEHOLDERS)
        handle._resume(state._replace(conditions=conditions))

    def _is_new(self, owner: object) -> bool:
        is_new = id(owner) not in self.done
        self.done.add(id(owner))
        self._alive += [owner] * is_new
        return is_new

    def _revive(self) -> None:
        self.game.revive(self.world)
        self.game.queries.put_ticks()
