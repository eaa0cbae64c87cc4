"""How a save names the game's functions, classes and modules. Nothing is imported or evaluated.

A file may come from anywhere. So it can name the game's own code, but of the engine's and of
Python's only what does nothing outside the game.
"""

import inspect
import sys
from types import CodeType, FunctionType, ModuleType
from typing import Any

from covey import Commands, CoroutineHandle, Coroutines, Query, Subscription, World
from covey.ecs._core import EventChannel, Record
from covey.ecs.external import is_external
from covey.reflect.descriptor import DESCRIPTORS, described_classes, descriptor_classes
from covey.reflect.errors import ConversionError, NotImportedError, wrong
from covey.reflect.graph_decoder import GraphDecoder
from covey.reflect.origins import is_engine, module_in_files
from covey.reflect.unknown import Unknown
from covey.resumable import NotResumable, find_code, layout, place_of
from covey.scene.loading.migration import migrate, needs_migration
from covey.scene.loading.registry import TypeRegistry, place_in_files

_PURE_MODULES = ("math", "covey.math", "covey.tween", "covey.schedule.waits")
_PURE_BUILT_INS = ("abs", "all", "any", "len", "max", "min", "print", "round", "sorted", "sum")
_HARMLESS_MODULES = ("covey", "collections", "itertools", "math", "numpy", "random")
_WITH_COROUTINES = ("covey.schedule.waits", "covey.schedule.coroutine_handle", "covey.tween")
_WITH_SAFE_METHODS = (
    World,
    Commands,
    Coroutines,
    CoroutineHandle,
    Subscription,
    EventChannel,
    Query,
)


class GameCode:
    def __init__(self, known: TypeRegistry) -> None:
        self._known = known

    def find(self, name: str) -> Any:
        return self._known.find(name)

    def place_of_class(self, cls: type) -> str | None:
        return place_in_files(cls) if self._may_name(cls) else None

    def class_at(self, name: str, place: str, hinted: Any) -> Any:
        """`hinted` is the class of that name that the annotation has, if it has one."""
        if hinted is not None and place_in_files(hinted) == place:
            return hinted
        found = self._known.find(name, place=place)
        is_exact = found is not None and place_in_files(found) == place
        found = found if is_exact else hinted or found
        return found if found is not None and self._may_name(found) else None

    def home_of(self, cls: type) -> str:
        return place_in_files(cls).partition(":")[0]

    def described_class(self, name: str, home: str) -> Any:
        for kind in descriptor_classes():
            if kind.cls and self.home_of(kind) == home and DESCRIPTORS[kind.cls].name == name:
                return kind.cls
        cls = described_classes().get(name)
        return cls if cls and not self._known.awaits_import(home) else None

    def awaited_by(self, unknown: Unknown) -> Any:
        """The class that a placeholder is to be read as, once the game has all that it needs."""
        home, colon, path = unknown._place.partition(":")
        if path:
            return self.class_at(unknown._name, unknown._place, None)
        if colon:
            return None if self._known.module_named(home) is None else FunctionType
        return self.described_class(unknown._name, home)

    def migrated(
        self, cls: type, fields: dict[str, Any], version: Any, decoder: GraphDecoder
    ) -> dict[str, Any]:
        """The plain fields of a record that is in no column, for its class as that is now."""
        if type(version) is not int or version < 1:
            raise wrong("a version", version)
        try:
            if needs_migration(cls, version):
                return migrate(cls, decoder.expanded(fields), version)
        except ConversionError as problem:
            raise problem.inside(f"({cls.__name__})") from problem.__cause__
        return fields

    def name_of_module(self, namespace: dict[str, Any]) -> str:
        name = module_in_files(namespace)
        self.module_named(name)
        return name

    def module_named(self, name: str) -> ModuleType:
        module = self._module(name)
        if name not in _HARMLESS_MODULES and not self._known.is_of_game(module.__name__):
            raise ConversionError(f"The module {name} is not the game's own, so no save has it.")
        return module

    def name_of_function(self, function: Any) -> str | None:
        """None is for one that no name in its module leads to, as a lambda."""
        namespace = getattr(function, "__globals__", {"__name__": function.__module__})
        name = f"{module_in_files(namespace)}:{function.__qualname__}"
        try:
            return name if self.function_named(name) is function else None
        except ConversionError:
            return None

    def function_named(self, name: str) -> Any:
        home, _, path = name.partition(":")
        value: Any = self._module(home)
        for step in path.split("."):
            value = inspect.getattr_static(value, step, None)
        value = getattr(value, "__func__", value)
        origin = str(getattr(value, "__module__", None))
        is_pure = _is_within(origin, _PURE_MODULES) or (
            origin == "builtins" and path in _PURE_BUILT_INS
        )
        if not (inspect.isroutine(value) and (is_pure or self._known.is_of_game(origin))):
            raise ConversionError(f"The game has no function {path} in {home}.")
        return value

    def place_of(self, code: CodeType, namespace: dict[str, Any]) -> list[str]:
        """The module, the place in it, and a digest of the code."""
        self._check_code(code, str(namespace.get("__name__")))
        try:
            place = [module_in_files(namespace), place_of(code), layout(code)]
        except NotResumable as error:
            raise ConversionError(str(error)) from None
        self._known.add_namespace(namespace)
        self.code_at(place, must_be_unchanged=True)
        return place

    def code_at(
        self, place: Any, must_be_unchanged: bool = False
    ) -> tuple[CodeType, dict[str, Any]]:
        """A lambda goes by its code, since its number changes when another is written above it."""
        home, name, digest = place
        module, (stem, _, _) = self._module(home), name.partition("#")
        code = find_code(module, name)
        if stem.endswith("<lambda>") and (code is None or layout(code) != digest):
            number, must_be_unchanged = 1, True
            while (
                code := find_code(module, stem if number == 1 else f"{stem}#{number}")
            ) and layout(code) != digest:
                number += 1
        if code is None or (must_be_unchanged and layout(code) != digest):
            shown = stem.replace("<locals>.", "")
            raise ConversionError(f"The code of {shown} in {home} has changed, or is gone.")
        self._check_code(code, module.__name__)
        return code, vars(module)

    def has_safe_method(self, cls: type, name: str) -> bool:
        if not is_engine(cls.__module__):
            return self._known.is_of_game(cls.__module__) or issubclass(cls, EventChannel)
        is_record = issubclass(cls, Record) and not is_external(cls)
        is_of_world = any(
            cls in each.__mro__ or issubclass(cls, each) for each in _WITH_SAFE_METHODS
        )
        return name[0] != "_" and (is_record or is_of_world)

    def _may_name(self, cls: type) -> bool:
        descriptor = DESCRIPTORS[cls]
        return descriptor.is_in_scenes or (
            descriptor.is_only_attributes and self._known.is_of_game(cls.__module__)
        )

    def _check_code(self, code: CodeType, module: str) -> None:
        is_wait = _is_within(module, _WITH_COROUTINES) and code.co_flags & inspect.CO_COROUTINE
        if not (is_wait or self._known.is_of_game(module)):
            raise ConversionError(
                f"The function {code.co_name} is not the game's own, so it cannot be stored."
            )

    def _module(self, name: str) -> ModuleType:
        module = self._known.module_named(name) or sys.modules.get(name)
        if module is None:
            cause = f"The game has not imported the module {name}."
            raise NotImportedError(cause, f"code of {name}", f"{name}:")
        return module


def _is_within(module: str, packages: tuple[str, ...]) -> bool:
    return any(module == each or module.startswith(f"{each}.") for each in packages)
