"""Saving again the observers, coroutines and scripts' state that wait for a class."""

from collections.abc import Callable
from typing import Any

from msgspec import structs

from covey import CoroutineHandle, World
from covey.reflect.graphs import Undecoded
from covey.scene.saves.addresses import RunningGame
from covey.scene.saves.logic import Systems
from covey.scene.saves.unknown_data import UnknownData


class PostponedWriter:
    """Making it gives them numbers in the `game`, after those of the ones that are running."""

    def __init__(self, world: World, game: RunningGame) -> None:
        readers = (each.logic for each in world.extension(UnknownData).remainders)
        self._reader = reader = next(filter(None, readers), None)
        self._keys: dict[str, str] = {}  # the new key of each observer's runner
        for kind, number in reader.postponed if reader else ():
            assert reader is not None
            if kind == "observer":
                self._keys[f"observer {number}"] = f"observer {len(game.subscriptions)}"
                game.subscriptions[len(game.subscriptions)] = reader.game.subscription(number)
            elif kind == "coroutine":
                handle = reader.game.handles.setdefault(number, CoroutineHandle._ended())
                game.handles[len(game.handles)] = handle

    def added_to(self, systems: Systems, write: Callable[[Any, str], Any]) -> Systems:
        if (reader := self._reader) is None:
            return systems

        def again(plain: Any) -> Any:
            return write(Undecoded(plain, reader.decoder), "what waits for a class")

        for kind, key in reader.postponed:
            if kind == "observer":
                old = reader.systems.observers[key]
                parts = {"handler": again(old.handler), "priority": again(old.priority)}
                event = old.kind[0], again(old.kind[1])
                systems.observers.append(structs.replace(old, kind=event, **parts))
            elif kind == "coroutine":
                name, plain = reader.systems.coroutines[key]
                systems.coroutines.append((name, again(plain)))
            else:
                systems.plugins.setdefault(kind, []).append(again(key))
        for key, state in reader.systems.states.items():
            if reader.is_awaited(key):
                own = {name: again(plain) for name, plain in state.locals.items()}
                state = structs.replace(state, locals=own, commands=again(state.commands))
                systems.states.setdefault(self._keys.get(key, key), state)
        return systems
