"""The classes that a file may name. Nothing is ever imported for a file."""

import dataclasses
import enum
import sys
import types
from collections.abc import Iterable, Iterator
from typing import Any

from covey.ecs import mistakes
from covey.ecs.record_type import is_record_type
from covey.ecs.records import ChildOf, Component, Name
from covey.ecs.world import World
from covey.math import Color, Quat, Vec2, Vec3
from covey.reflect.origins import is_engine
from covey.scene.components import SceneMember, SceneRoot
from covey.schedule.random import Random
from covey.schedule.states import DespawnOnExit, State, state_class
from covey.schedule.time import Time
from covey.schedule.timer import Timer

_BASIC = (
    Name,
    ChildOf,
    DespawnOnExit,
    SceneRoot,
    SceneMember,
    Time,
    Random,
    Timer,
    Vec2,
    Vec3,
    Quat,
    Color,
)
_NOT_ENGINE = ("covey.cli", "covey.demos")


def name_in_files(cls: Any) -> str:
    return str(cls.__schema__.options.name if is_record_type(cls) else cls.__name__)


def is_storable_class(cls: object) -> bool:
    """Whether a file can name it: a record, an Enum, a dataclass or a named tuple."""
    return isinstance(cls, type) and (
        is_record_type(cls)
        or issubclass(cls, enum.Enum)
        or dataclasses.is_dataclass(cls)
        or (issubclass(cls, tuple) and hasattr(cls, "_fields"))
    )


def is_superseded(cls: type) -> bool:
    """Whether reloading the code has put another class in its place."""
    return "__covey_superseded__" in vars(cls)


class Known:
    """Of two classes with one name, it takes the one that the game is surer to mean."""

    def __init__(self, world: World | None, given: Iterable[Any] = ()) -> None:
        self.by_name: dict[str, Any] = {}
        listed = [given] if isinstance(given, type | types.ModuleType) else list(given)
        for each in listed:
            if not (isinstance(each, types.ModuleType) or is_storable_class(each)):
                wanted = "components, resources, enums, dataclasses, or modules that have them"
                raise mistakes.wrong_type("types", wanted, each)
        own = [each for each in listed if isinstance(each, type)]
        check_names(own)
        in_modules = [vars(each) for each in listed if isinstance(each, types.ModuleType)]
        self._add([*own, *_classes_in(in_modules)])
        if world is not None:
            self._add(_in_use(world))
            self._add([*world._stores, *world._slots])
            self._add(_classes_in(_namespaces_of_systems(world)))
            self._add(scripts := _scripts_defined())
            modules = dict.fromkeys(sys.modules.get(cls.__module__) for cls in scripts)
            self._add(_classes_in([vars(each) for each in modules if each]))
        self._add([*_BASIC, *_classes_in(_namespaces_of_engine())])

    def find(self, name: str, role: str | None = None) -> Any:
        cls = self.by_name.get(name)
        if cls is None and name.startswith("State[") and name.endswith("]"):
            states = self.by_name.get(name[6:-1])
            cls = state_class(states) if states and issubclass(states, enum.Enum) else None
        return cls if role is None or is_record_type(cls, role) else None

    def of_role(self, role: str) -> list[Any]:
        return [cls for _, cls in sorted(self.by_name.items()) if is_record_type(cls, role)]

    def _add(self, classes: Iterable[Any]) -> None:
        pending = list(classes)
        for cls in pending:
            if not (cls in _BASIC or is_storable_class(cls)) or hasattr(cls, "_stored_as"):
                continue
            if name_in_files(cls) not in self.by_name and not is_superseded(cls):
                self.by_name[name_in_files(cls)] = cls
                if is_record_type(cls):
                    pending += cls.__schema__.options.requires
                    pending += [cls._enum] if issubclass(cls, State) else []


def check_names(classes: Iterable[Any]) -> None:
    named: dict[str, Any] = {}
    for cls in classes:
        if (other := named.setdefault(name_in_files(cls), cls)) is not cls:
            raise mistakes.same_name(name_in_files(cls), other, cls)


def _in_use(world: World) -> Iterator[type]:
    yield from (
        cls for cls, store in world._stores.items() if any(len(p.table) for p in store.parts)
    )
    yield from (cls for cls, slot in world._slots.items() if slot.value is not None)
    for system in world._systems():
        for claim in system.claims():
            yield from (claim.kind, *sorted(claim.present | claim.absent, key=name_in_files))


def _namespaces_of_engine() -> list[dict[str, Any]]:
    """A program that has not imported a package has no use for its classes."""
    modules = sys.modules.copy()  # Another thread may be importing.
    names = sorted(n for n in modules if n.startswith("covey.") and n.count(".") == 1)
    found = [modules[name] for name in names if name not in _NOT_ENGINE]
    return [vars(each) for each in found if hasattr(each, "__path__")]


def _namespaces_of_systems(world: World) -> list[dict[str, Any]]:
    """The modules of the game's systems and scenes, and its own modules that those import."""
    from covey.scene.switching.switcher import Switcher  # It needs this module.

    namespaces = [each.namespace for each in world._systems()]
    if (switcher := world._extensions.get(Switcher)) is not None:
        namespaces += [getattr(each, "__globals__", {}) for each in switcher.functions.values()]
    found = {id(names): names for names in namespaces}
    own = [names for names in found.values() if not is_engine(names.get("__name__"))]
    modules = [each for names in own for each in names.values() if type(each) is types.ModuleType]
    return own + [vars(each) for each in modules if _is_of_game(each)]


def _scripts_defined() -> list[type]:
    """They run unregistered, so every one counts. The newest comes first."""
    found: list[type] = [Component]
    for cls in found:
        found += cls.__subclasses__()
    scripts = [cls for cls in reversed(found) if getattr(cls, "_is_script", False)]
    return [cls for cls in scripts if not is_superseded(cls)]


def _is_of_game(module: types.ModuleType) -> bool:
    package = module.__name__.partition(".")[0]
    return package not in sys.stdlib_module_names and package != "numpy"


def _classes_in(namespaces: list[dict[str, Any]]) -> list[type]:
    return [
        each for names in namespaces for each in list(names.values()) if is_storable_class(each)
    ]
