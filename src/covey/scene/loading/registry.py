"""The classes that a file may name. Nothing is ever imported for a file."""

import enum
import os
import sys
import types
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from importlib.machinery import PathFinder
from typing import Any

from covey import (
    ChildOf,
    Color,
    Component,
    DespawnOnExit,
    Name,
    Quat,
    Random,
    State,
    Time,
    Timer,
    Vec2,
    Vec3,
    World,
)
from covey.ecs import mistakes
from covey.ecs.program import namespaces_of
from covey.ecs.record_type import is_record_type
from covey.reflect.descriptor import DESCRIPTORS
from covey.reflect.origins import is_engine, is_library, module_in_files
from covey.scene.components import SceneMember, SceneRoot
from covey.schedule.states import state_class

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
    return DESCRIPTORS[cls].name


def place_in_files(cls: type) -> str:
    """Where the class is defined, as `module:class`."""
    cls = cls._enum if issubclass(cls, State) and hasattr(cls, "_enum") else cls
    module = sys.modules.get(cls.__module__)
    home = cls.__module__ if module is None else module_in_files(vars(module))
    return f"{home}:{cls.__qualname__}"


def resource_names(world: World) -> dict[type, str]:
    """A plain resource has no `name=`, so one that shares its name goes by its place."""
    names = {cls: name_in_files(cls) for cls in world._slots}
    counts = Counter(names.values())
    return {
        cls: name if counts[name] == 1 or is_record_type(cls) else place_in_files(cls)
        for cls, name in names.items()
    }


def is_storable_class(cls: object) -> bool:
    """Whether a scene can name it, as it can a record, an Enum, or a class of the game's."""
    return isinstance(cls, type) and DESCRIPTORS[cls].is_in_scenes and cls.__module__ != "builtins"


def is_superseded(cls: type) -> bool:
    """Whether reloading the code has put another class in its place."""
    return "__covey_superseded__" in vars(cls)


class TypeRegistry:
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
        self._given = set(self.by_name)
        self._namespaces: dict[str, dict[str, Any]] = {}
        self._packages: set[str] = set()
        for names in (*in_modules, *(() if world is None else _namespaces_with_systems(world))):
            self.add_namespace(names)
        in_use = [] if world is None else list(_in_use(world))
        self._add(in_use)
        queued = () if world is None else (*world._event_queues, *world._removal_queues)
        self._records = {
            (name_in_files(cls), place_in_files(cls)): cls
            for cls in reversed([*in_use, *queued])
            if is_record_type(cls) and not (is_superseded(cls) or hasattr(cls, "_stored_as"))
        }
        self._sure = set(self.by_name)
        if world is not None:
            self._add([*world._stores, *world._slots])
            self._add(_classes_in(_with_imported(list(self._namespaces.values()))))
            self._add(scripts := _scripts_defined())
            modules = dict.fromkeys(sys.modules.get(cls.__module__) for cls in scripts)
            self._add(_classes_in([vars(each) for each in modules if each]))
        self._add([*_BASIC, *_classes_in(_namespaces_of_engine())])

    def find(self, name: str, role: str | None = None, place: str | None = None) -> Any:
        """`place` is where the class was defined when the file was written."""
        cls: Any = self.by_name.get(name)
        is_meant = name in self._given or (
            name in self._sure and ((role and is_record_type(cls)) or place_in_files(cls) == place)
        )
        if place and name not in self._given and (name, place) in self._records:
            cls = self._records[name, place]
        elif place and not is_meant:
            cls = self._at(place, name) or self._namesake(name, place)
        elif cls is None:
            cls = self._in_other_modules.get(name)
        if cls is None and name.startswith("State[") and name.endswith("]"):
            states = self.find(name[6:-1], place=place)
            cls = state_class(states) if states and issubclass(states, enum.Enum) else None
        elif cls is None and ":" in name:  # It is one of `resource_names`.
            cls = self._at(name, name.replace(":", ".").rpartition(".")[2])
        return cls if role is None or is_record_type(cls, role) else None

    def of_role(self, role: str) -> list[Any]:
        return [cls for _, cls in sorted(self.by_name.items()) if is_record_type(cls, role)]

    def add_namespace(self, names: dict[str, Any]) -> None:
        """Count these globals as a module of the game, even if it is installed or has no file."""
        if not is_engine(name := str(names.get("__name__"))):
            self._namespaces.setdefault(module_in_files(names), names)
            self._packages.add(name.partition(".")[0])

    def module_named(self, name: str) -> types.ModuleType | None:
        """A module that has been imported, or is being run, by the name that files have for it."""
        main = vars(sys.modules["__main__"])
        names = self._namespaces.get(name, main if module_in_files(main) == name else None)
        if names is None:
            return sys.modules.get(name)
        module = sys.modules.get(names.get("__name__", ""))
        return module if getattr(module, "__dict__", None) is names else _Namespace(names)  # type: ignore[return-value]

    def awaits_import(self, module: str) -> bool:
        return self.module_named(module) is None and _can_be_imported(module)

    def is_of_game(self, module: str) -> bool:
        is_own = not is_library(module) or module.partition(".")[0] in self._packages
        return is_own and not is_engine(module) and module != "None"

    def _at(self, place: str, name: str) -> Any:
        home, _, path = place.partition(":")
        found: Any = self.module_named(home)
        for step in path.split("."):
            found = getattr(found, "__dict__", {}).get(step)
        is_named = isinstance(found, type) and name_in_files(found) == name
        return found if is_named and not is_superseded(found) else None

    def _namesake(self, name: str, place: str) -> Any:
        """A class may have moved. But one in a module that has yet to be imported is another."""
        cls = self.by_name.get(name) or self._in_other_modules.get(name)
        if cls is None or name in self._sure or cls.__module__ == "__main__":
            return cls
        home = place.partition(":")[0]
        is_near = place_in_files(cls).partition(":")[0] in self._namespaces
        return cls if is_near or not self.awaits_import(home) else None

    @cached_property
    def _in_other_modules(self) -> dict[str, Any]:
        """The classes of all imported modules that lie beside the game's own, or below them."""
        own = [vars(sys.modules["__main__"]), *self._namespaces.values()]
        files = [each["__file__"] for each in own if each.get("__file__") and self._is_own(each)]
        folders = tuple(
            {os.path.join(os.path.dirname(os.path.abspath(each)), "") for each in files}
        )
        modules = [getattr(each, "__dict__", {}) for each in sys.modules.copy().values()]
        beside = [
            m for m in modules if str(m.get("__file__")).startswith(folders) and self._is_own(m)
        ]
        return {name_in_files(cls): cls for cls in _classes_in(beside) if not is_superseded(cls)}

    def _is_own(self, names: dict[str, Any]) -> bool:
        spec = names.get("__spec__")
        return self.is_of_game(str(getattr(spec, "name", names.get("__name__"))))

    def _add(self, classes: Iterable[Any]) -> None:
        pending = list(classes)
        for cls in pending:
            if not is_storable_class(cls) or hasattr(cls, "_stored_as"):
                continue
            if name_in_files(cls) not in self.by_name and not is_superseded(cls):
                self.by_name[name_in_files(cls)] = cls
                if is_record_type(cls):
                    pending += cls.__schema__.options.requires
                    pending += [cls._enum] if issubclass(cls, State) else []


class _Namespace:
    """Globals that are no module's, as those of a notebook's cell may be."""

    def __init__(self, names: dict[str, Any]) -> None:
        self.__dict__ = names


def check_names(classes: Iterable[Any], name_of: Callable[[Any], str] = name_in_files) -> None:
    named: dict[str, Any] = {}
    for cls in classes:
        if (other := named.setdefault(name_of(cls), cls)) is not cls:
            raise mistakes.same_name(name_in_files(cls), other, cls)


def _can_be_imported(module: str) -> bool:
    """It imports nothing, not even the packages above the module."""
    folders, steps = None, module.split(".")
    for at in range(len(steps)):
        spec = PathFinder.find_spec(steps[at], folders) if steps[at].isidentifier() else None
        if spec is None:
            return False
        folders = list(spec.submodule_search_locations or ())
    return True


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


def _namespaces_with_systems(world: World) -> list[dict[str, Any]]:
    """The modules of the game's systems and scenes."""
    from covey.scene.switching.switcher import Switcher  # It needs this module.

    functions = getattr(world.find_extension(Switcher), "functions", {}).values()
    return [*namespaces_of(world), *(getattr(each, "__globals__", {}) for each in functions)]


def _with_imported(own: list[dict[str, Any]]) -> list[dict[str, Any]]:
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
