"""The descriptors of functions, classes, and the variables that closures and coroutines have.

Only a save can hold them. It has the name of a function, never its code.
"""

from __future__ import annotations

import ast
import functools
import types
from collections import Counter, OrderedDict, defaultdict, deque
from random import Random
from typing import TYPE_CHECKING, Any

from covey.reflect.absent import Absent
from covey.reflect.descriptor import DESCRIPTORS, Descriptor, Mutable
from covey.reflect.digests import digest
from covey.reflect.errors import ConversionError, NotImportedError, refusals
from covey.reflect.origins import is_engine
from covey.reflect.unknown import Unknown
from covey.resumable import NotResumable, Routine, as_call
from covey.resumable.sources import definition_of

if TYPE_CHECKING:
    from covey.reflect.copying import Copier

FIRST_VERSION = "__covey_first_version__"
"""An attribute of what a reload or a clone has made again. All versions are known by the first."""

Twins = dict[types.CodeType, dict[str, list[types.FunctionType]]]
"""The functions that the game's modules have made, by their code and their variables' digest."""

_SAFE_METHODS = (list, dict, set, deque, defaultdict, OrderedDict, Counter, str, tuple, Random)


def plain_of(function: Any) -> Any:
    """The function as it was written, if this is the wrapper that `@compiled` has put around it.

    Another decorator may have copied the wrapper's attributes, but then has its own `__wrapped__`.
    """
    own = vars(function) if isinstance(function, types.FunctionType) else {}
    plain = own.get("__covey_plain__")
    return plain if plain is not None and plain is own.get("__wrapped__") else function


class CodeDescriptor(Descriptor):
    """It is part of the program, and so is never copied."""

    is_in_scenes = False
    has_identity = False
    prefix = "python."

    def token(self, value: Any) -> str:
        return f"{self.name} {getattr(value, '__name__', '')!a}"


class ClassDescriptor(CodeDescriptor):
    cls = type
    is_atom = True

    def __init__(self, cls: type) -> None:
        self.cls = type

    @classmethod
    def describes(cls, kind: type) -> bool:
        return issubclass(kind, type)

    def write(self, value: Any, hint: Any, encoder: Any) -> Any:
        return encoder.name_of_class(value)

    def read(self, plain: Any, hint: Any, decoder: Any) -> Any:
        return decoder.class_named(plain)


class ModuleDescriptor(CodeDescriptor):
    """A coroutine has one where it imports inside its body."""

    cls = types.ModuleType
    is_atom = True

    def write(self, value: Any, hint: Any, encoder: Any) -> Any:
        return encoder.program.name_of_module(vars(value))

    def read(self, plain: Any, hint: Any, decoder: Any) -> Any:
        return decoder.program.module_named(decoder.decode(plain, str))


class FunctionDescriptor(CodeDescriptor):
    """A save has its place in the game's source, with its closure and its defaults.

    One that a module has made, as for a table of items, loads as the one that the module has.
    """

    cls = types.FunctionType
    has_identity = True

    def copy(self, value: Any, copier: Copier) -> Any:
        copier.keep(value)
        if value.__closure__ and not is_engine(value.__module__):
            copier.visit_cells(value.__closure__)
        return value

    def write(self, value: Any, hint: Any, encoder: Any) -> Any:
        if (name := encoder.program.name_of_function(value)) is not None:
            return name
        value = plain_of(value)
        place = encoder.program.place_of(value.__code__, value.__globals__)
        cells = dict(zip(value.__code__.co_freevars, value.__closure__ or (), strict=True))
        members = {name: encoder.member(name, cell, Any) for name, cell in cells.items()}
        defaults = encoder.items([value.__defaults__, value.__kwdefaults__], [Any, Any])
        if value not in encoder.program.functions_like(value.__code__):
            return [place, members, *defaults, None]
        own = _variables_digest(value)
        twins = _twins(value.__code__, own, encoder)
        return [place, members, *defaults, [own, twins.index(value)]]

    def read(self, plain: Any, hint: Any, decoder: Any) -> Any:
        if isinstance(plain, str):
            return decoder.program.function_named(plain)
        with refusals():
            place, cells, *rest, of_module = plain
            code, namespace = decoder.program.code_at(place)
            own, number = of_module or ("", 0)
            if of_module and (twins := _twins(code, own, decoder)[number:]):
                return twins[0]
            defaults, by_keyword = decoder.items(rest, [Any, Any])
            closure = tuple(_as_cell(decoder.decode(cells[name], Any)) for name in code.co_freevars)
            function = types.FunctionType(code, namespace, None, defaults, closure)
            function.__kwdefaults__, function.__annotations__ = by_keyword, _annotations(code)
        return function


def _twins(code: types.CodeType, own: str, coder: Any) -> list[types.FunctionType]:
    """The modules' functions of this code whose variables have this digest."""
    known: Twins = coder.twins
    if code not in known:
        by_digest: dict[str, list[types.FunctionType]] = {}
        for each in coder.program.functions_like(code):
            by_digest.setdefault(_variables_digest(each), []).append(each)
        known[code] = by_digest
    return known[code].get(own, [])


def _variables_digest(function: types.FunctionType) -> str:
    return digest([function.__closure__, function.__defaults__, function.__kwdefaults__]).hex()


def _annotations(code: types.CodeType) -> dict[str, Any]:
    """Those of the parameters, as text. An observer asks for its arguments by them."""
    try:
        written = definition_of(code).args
    except NotResumable:
        return {}
    parameters = (*written.posonlyargs, *written.args, *written.kwonlyargs)
    return {each.arg: ast.unparse(each.annotation) for each in parameters if each.annotation}


def _as_cell(value: Any) -> types.CellType:
    """A cell that could not be stored has become an Absent."""
    return value if type(value) is types.CellType else types.CellType(value)


class MethodDescriptor(CodeDescriptor):
    """A save has its object and its name."""

    classes = (types.MethodType, types.BuiltinMethodType)

    def __init__(self, cls: type) -> None:
        self.cls = types.MethodType

    def copy(self, value: Any, copier: Copier) -> Any:
        owner = copier.part(value.__self__)
        if owner is value.__self__:
            return value
        is_built_in = type(value) is types.BuiltinMethodType
        return getattr(owner, value.__name__) if is_built_in else self.cls(value.__func__, owner)

    def write(self, value: Any, hint: Any, encoder: Any) -> Any:
        owner, name = value.__self__, value.__name__
        if owner is None or type(owner) is types.ModuleType:
            return encoder.program.name_of_function(value) or _refuse(name)
        if name.startswith("__") and not name.endswith("__"):
            name = f"_{value.__qualname__.split('.')[-2].lstrip('_')}{name}"
        if not _may_be_named(owner, name, encoder) or getattr(owner, name, None) != value:
            _refuse(name)
        return encoder.encode([owner, name], Any)

    def read(self, plain: Any, hint: Any, decoder: Any) -> Any:
        if isinstance(plain, str):
            return decoder.program.function_named(plain)
        with refusals():
            owner, name = decoder.whole(plain, Any)
            if type(owner) is Absent:
                return owner
            if type(owner) is Unknown:
                raise NotImportedError(owner._advice(), owner._name, owner._place)
            return getattr(owner, name) if _may_be_named(owner, name, decoder) else _refuse(name)


def _may_be_named(owner: Any, name: str, coder: Any) -> bool:
    """A file may come from anywhere, so it reaches no method that works outside the game."""
    cls = owner if isinstance(owner, type) else type(owner)
    definer = next((each for each in cls.__mro__ if name in vars(each)), None)
    if definer is None or not hasattr(type(vars(definer)[name]), "__get__"):
        return False
    if definer in _SAFE_METHODS or definer is Random.__base__:
        return name[0] != "_" and not name.startswith("format")
    return bool(coder.program.has_safe_method(definer, name))


def _refuse(name: str) -> Any:
    raise ConversionError(f"The function {name} is not the game's own, so it cannot be stored.")


class PartialDescriptor(Descriptor):
    cls = functools.partial
    prefix = "python."
    is_in_scenes = False

    def split(self, value: Any) -> Any:
        return [value.func, value.args, dict(value.keywords)]

    def join(self, parts: Any) -> Any:
        return functools.partial(parts[0], *parts[1], **parts[2])

    def copy(self, value: Any, copier: Copier) -> Any:
        keywords = {name: copier.part(each) for name, each in value.keywords.items()}
        return self.join([copier.part(value.func), copier.part(value.args), keywords])


class CellDescriptor(Mutable):
    """A variable that functions share. Its parts are a list with its value, if it has one."""

    cls = types.CellType
    is_in_scenes = False
    can_wait = True
    may_be_provided = True
    prefix = "python."

    def split(self, value: Any) -> Any:
        try:
            return [value.cell_contents]
        except ValueError:
            return []

    def blank(self) -> Any:
        return types.CellType()

    def fill(self, value: Any, parts: Any) -> None:
        if parts and type(parts[0]) is Absent and self.split(value):
            return
        if parts:
            value.cell_contents = parts[0]
        else:
            del value.cell_contents

    def read_parts(self, plain: Any, hint: Any, decoder: Any) -> Any:
        with refusals():
            return [decoder.decode(each, Any) for each in plain[:1]]

    def write(self, value: Any, hint: Any, encoder: Any) -> Any:
        return [encoder.part(each, Any) for each in self.split(value)]


class RoutineDescriptor(Descriptor):
    """A save has a coroutine's place in the source, a digest of its code, and its variables."""

    cls = Routine
    prefix = "covey."
    is_in_scenes = False

    def copy(self, value: Any, copier: Copier) -> Any:
        copier.keep(value)
        copier.visit_cells(value.cells.values())
        return value

    def write(self, value: Any, hint: Any, encoder: Any) -> Any:
        place = encoder.program.place_of(value.code, value.globals)
        members = {name: encoder.member(name, cell, Any) for name, cell in value.cells.items()}
        return [place, members]

    def read(self, plain: Any, hint: Any, decoder: Any) -> Any:
        with refusals():
            place, members = plain
            code, namespace = decoder.program.code_at(place, must_be_unchanged=True)
            cells = {name: _as_cell(decoder.decode(each, Any)) for name, each in members.items()}
            try:
                return Routine(code, namespace, cells)
            except NotResumable as error:
                raise ConversionError(str(error)) from None


class CoroutineDescriptor(Descriptor):
    """A call of an `async def`. Once it is awaited, its state is in the Routine that awaits it."""

    cls = types.CoroutineType
    prefix = "python."
    is_in_scenes = False

    def contents(self, value: Any) -> Any:
        return value.__name__

    def copy(self, value: Any, copier: Copier) -> Any:
        try:
            routine = Routine.of_call(value)
        except NotResumable:
            routine = None
        if routine is None:
            return value
        cells, split = dict(routine.cells), DESCRIPTORS[types.CellType].split
        copier.visit_cells(cells[name] for name in routine.code.co_freevars)
        for name in [each for each in cells if each not in routine.code.co_freevars]:
            cells[name] = types.CellType(*map(copier.part, split(cells[name])))
        return as_call(value.__name__, Routine(routine.code, routine.globals, cells))

    def write(self, value: Any, hint: Any, encoder: Any) -> Any:
        try:
            return [value.__name__, encoder.encode(Routine.of_call(value), Any)]
        except NotResumable as error:
            raise ConversionError(str(error)) from None

    def read(self, plain: Any, hint: Any, decoder: Any) -> Any:
        with refusals():
            name, routine = decoder.items(plain, [str, Any])
        if isinstance(routine, Routine | None):
            return as_call(name, routine)
        return Absent("coroutine")
