"""Everything that a compiled system can reach, and a key that changes whenever its code would."""

import dis
import enum
import hashlib
import inspect
import re
import sys
import types
from collections import deque
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from covey.ecs._core import Field, ObjectWatch
from covey.ecs.handle import Handle
from covey.ecs.heap import shapes
from covey.ecs.record_type import is_record_type
from covey.ecs.records import Fields
from covey.jit.extension import CompilerExtension, KernelView, extension_of
from covey.jit.inputs import Input, SuppliedInput
from covey.jit.objects import is_generated, is_library, is_named_tuple
from covey.jit.sources import global_value
from covey.jit.supplies import Supply
from covey.jit.surveying import is_data, uses_all_fields
from covey.math.value import Floats
from covey.reflect.functions import plain_of
from covey.resumable.sources import nested_code

# A property can make a new object each time, so a chain of attributes has to end somewhere.
MAX_ATTRIBUTE_DEPTH = 8

Binding: TypeAlias = tuple[int, str]
"""The id of a namespace, a cell, a class or another object, and a name in it."""


def _is_known_by_name(value: Any) -> bool:
    """Whether the versions that a cached kernel was made with settle what this does."""
    if isinstance(value, (types.FunctionType, type)):
        return is_library(value) or str(value.__module__).startswith("covey.math.")
    return inspect.isroutine(value) or isinstance(value, Field)


def _is_engine(name: object) -> bool:
    return str(name).startswith("covey.") and not str(name).startswith("covey.demos.")


@dataclass
class _Holder:
    """A module, class or opaque object, and how many of the attribute names it was asked for."""

    value: Any
    depth: int
    asked: int = 0


class KernelProgram:
    """All the code and constants that a compiled function reaches.

    It reads bytecode and not source, so that a kernel from the cache costs no parsing.

    Which object an attribute is taken from is not known before types are. So each attribute name
    that any reached function uses is looked up in each reached module, class and constant.

    A number or a text is built into the kernel, unless its binding is among the `live` ones, which
    have been seen to change. Those, and all containers and instances, are inputs.
    """

    def __init__(
        self, roots: Iterable[Any], live: Collection[Binding] = (), supplies: Iterable[Supply] = ()
    ) -> None:
        self.objects: list[Any] = []
        """Functions, classes and other objects. A kernel refers to them by position."""
        self.inputs: list[Input] = []
        self.extensions: list[CompilerExtension] = []
        self.supplied: dict[tuple[type, KernelView], SuppliedInput] = {}
        self.recursion_limit = sys.getrecursionlimit()
        self._live = live
        self._supplies = supplies
        self._positions: dict[int, int] = {}
        self._data: dict[int, Input] = {}
        self._entries: set[Binding] = set()
        self._live_inputs: dict[Binding, Input] = {}
        self._watches: dict[Binding, ObjectWatch] = {}
        self._digest = hashlib.sha256(b"%d" % self.recursion_limit)
        self._names: dict[str, None] = {}
        self._holders: list[_Holder] = []
        self._unread: deque[Any] = deque()
        self._surveyed_with = 0
        self._root([*roots])
        while self._read_next():
            pass
        self._watch_absences()

    @property
    def key(self) -> str:
        return self._digest.hexdigest()

    @property
    def names(self) -> Collection[str]:
        """Those of all the attributes that its code may use."""
        return self._names

    # For the compiler.

    def position_of(self, value: object) -> int | None:
        return self._positions.get(id(value))

    def input_for(self, value: object) -> Input | None:
        return self._data.get(id(value))

    def live_input(self, holder: object, name: str) -> Input | None:
        return self._live_inputs.get((id(holder), name))

    def global_of(self, function: types.FunctionType, name: str) -> Any:
        return self.live_input(_holder_of(function, name), name) or global_value(function, name)

    def entry_of(self, table: Any, key: Any) -> Any:
        """`SETTINGS["speed"]` is a constant as `SETTINGS.speed` would be. Raises LookupError."""
        if type(key) is not str or (id(table), key) not in self._entries:
            raise LookupError(key)
        return self.live_input(table, key) or table[key]

    def attribute_of(self, owner: Any, name: str) -> Any:
        bases = (
            [base for base in owner.__mro__ if name in vars(base)]
            if isinstance(owner, type)
            else []
        )
        return self.live_input(bases[0] if bases else owner, name) or getattr(owner, name)

    # Changes.

    def watch(self) -> ObjectWatch:
        """It notices any change of what the kernel was given, from now on."""
        whole = ObjectWatch()
        whole.has_variables = bool(self.inputs)
        for each in (*self._watches.values(), *(i.survey.watch for i in self.inputs if i.survey)):
            whole.include(each)
        return whole

    def changed_bindings(self) -> set[Binding]:
        return {binding for binding, watch in self._watches.items() if watch.has_changed()}

    def take_up_changes(self) -> bool:
        """Copy new values to the inputs. Returns whether that was enough."""
        changed = self.changed_bindings()
        stale = {each for each in self.inputs if each.survey and each.survey.watch.has_changed()}
        if not changed <= self._live_inputs.keys():
            return False
        for binding in changed:
            self._watches[binding].renew()
            stale.add(self._live_inputs[binding])
        return all(each.take_up_changes(self._names) for each in stale)

    # Reading.

    def _write(self, *facts: object) -> None:
        self._digest.update(ascii(facts).encode())

    def _root(self, root: Any) -> None:
        """A list among the roots only groups them, and is no data that could change."""
        if isinstance(root, shapes.Shape):
            self._shape(root, [])
            return
        if type(root) is not list:
            self._value(root)
            return
        self._write(len(root))
        for each in root:
            self._root(each)

    def _read_next(self) -> bool:
        if self._unread:
            value = self._unread.popleft()
            (self._class if isinstance(value, type) else self._function)(value)
            return True
        names = [*self._names]
        behind = [holder for holder in self._holders if holder.asked < len(names)]
        for holder in behind:
            for name in names[holder.asked :]:
                self._attribute(holder, name)
            holder.asked = len(names)
        return bool(behind) or self._survey()

    def _survey(self) -> bool:
        has_new_names, self._surveyed_with = (
            self._surveyed_with < len(self._names),
            len(self._names),
        )
        for supply in self._supplies:
            if (supply.cls, supply.view) not in self.supplied and supply.is_wanted_by(self._names):
                self.inputs.append(given := SuppliedInput(len(self.inputs), supply))
                self.supplied[supply.cls, supply.view] = given
        due = [i for i in self.inputs if not i.survey or (has_new_names and i.survey.has_instances)]
        for each in due:
            each.survey = each.take_survey(self._names)
            self._write("input", each.position)
            self._shape(each.survey.shape, [])
        return bool(due)

    def _shape(self, shape: Any, seen: list[shapes.Shape]) -> None:
        self._write(type(shape).__name__)
        if isinstance(shape, shapes.InstanceShape):
            if shape in seen:
                self._write(seen.index(shape))
                return
            seen.append(shape)
            self._write(*shape.attributes, sorted(shape.uneven))
        for part in vars(shape).values():
            inner = part.values() if isinstance(part, dict) else part
            if isinstance(shape, shapes.ConstantShape):
                self._value(part, MAX_ATTRIBUTE_DEPTH - 2, may_be_data=False)
            elif isinstance(part, shapes.Shape | tuple | dict):
                for each in [part] if isinstance(part, shapes.Shape) else inner:
                    self._shape(each, seen)
                self._write("end")
            elif not isinstance(part, set):  # What an instance lacks follows from what it has.
                self._value(part)

    def _attribute(self, holder: _Holder, name: str) -> None:
        owner = holder.value
        if type(owner) is dict:
            if name in owner:
                self._write("entry", self._data[id(owner)].position, name)
                self._entries.add((id(owner), name))
                read = partial(owner.__getitem__, name)
                self._binding(owner, name, read, owner[name], holder.depth + 1)
            return
        try:
            if isinstance(owner, type):  # Its bases are holders too.
                value = vars(owner)[name]
            elif name.startswith("__"):
                return
            else:
                value = vars(owner)[name] if inspect.ismodule(owner) else getattr(owner, name)
        except Exception:
            return
        self._write("attribute", self.position_of(owner), name)
        if inspect.isroutine(value) and not (inspect.ismodule(owner) or isinstance(owner, type)):
            self._value(value, holder.depth + 1)
        else:
            self._binding(owner, name, partial(getattr, owner, name), value, holder.depth + 1)

    def _binding(
        self, holder: Any, name: str, read: Callable[[], Any], value: Any, depth: int
    ) -> None:
        binding = (id(holder), name)
        if binding not in self._watches and _may_change(holder, name, value):
            self._watches[binding] = watch = ObjectWatch()
            watch.has_variables = binding in self._live or not _is_definition(name, value)
            is_attribute = getattr(read, "func", None) is getattr  # as of a subclass of dict
            if inspect.ismodule(holder) or (isinstance(holder, dict) and not is_attribute):
                watch.add_entry(holder if isinstance(holder, dict) else vars(holder), name)
            elif isinstance(holder, type):
                watch.add_entry(vars(holder), name)
            else:
                watch.add_attribute(
                    holder, "cell_contents" if type(holder) is types.CellType else name
                )
            if isinstance(value, np.ndarray):
                watch.add_layout(value)
        if (
            binding not in self._live
            or hasattr(type(value), "__get__")
            or isinstance(value, np.ndarray)
        ):
            self._value(value, depth)
            return
        if binding not in self._live_inputs:
            self._live_inputs[binding] = self._new_input(read)
        self._write("live", self._live_inputs[binding].position)

    def _watch_absences(self) -> None:
        """A class may get its own value for what it inherits, or one that is asked about."""
        asks = not self._names.keys().isdisjoint(("getattr", "hasattr"))
        for owner in (holder.value for holder in self._holders):
            is_class = isinstance(owner, type)
            for name in self._names if is_class or inspect.ismodule(owner) else ():
                bases = [base for base in owner.__mro__ if name in vars(base)] if is_class else []
                is_wanted = _may_change(bases[0], name, vars(bases[0])[name]) if bases else asks
                if name not in vars(owner) and is_wanted and _may_change(owner, name, None):
                    self._watches[id(owner), name] = watch = ObjectWatch()
                    watch.add_entry(vars(owner), name)

    def _new_input(self, read: Callable[[], Any]) -> Input:
        self.inputs.append(Input(len(self.inputs), read))
        return self.inputs[-1]

    def _value(self, value: Any, depth: int = 0, may_be_data: bool = True) -> None:
        self._write(type(value).__name__)
        if depth > MAX_ATTRIBUTE_DEPTH:
            return
        if isinstance(value, enum.Enum):
            self._write(value.name, value.value if isinstance(value, enum.Flag) else None)
            self._value(type(value))
        elif isinstance(value, (int, np.integer)):
            self._write(hex(value))
        elif value is None or isinstance(value, (float, str, bytes, np.generic, np.dtype, range)):
            self._write(value)
        elif isinstance(value, re.Pattern):
            self._write(value.pattern, value.flags)
        elif isinstance(value, Handle):
            self._write(value._id)
        elif isinstance(value, Floats):
            self._write(value)
            self._value(type(value))
        elif isinstance(value, (staticmethod, classmethod, types.MethodType)):
            self._values([value.__func__, getattr(value, "__self__", None)], depth)
        elif isinstance(value, (property, enum.property)):
            self._values([value.fget, value.fset], depth)
        elif isinstance(value, types.UnionType):
            self._values(value.__args__, depth)
        elif may_be_data and is_data(value):
            if id(value) not in self._data:
                self._data[id(value)] = self._new_input(lambda: value)
                self._holders += [_Holder(value, depth)] if type(value) is dict else []
            self._write(self._data[id(value)].position)
        elif type(value) is tuple or is_named_tuple(type(value)):
            self._values([type(value), *value], depth - 1)
        else:
            self._object(value, depth)

    def _values(self, values: Any, depth: int = 0) -> None:
        self._write(len(values))
        for value in values:
            self._value(value, depth + 1)

    def _object(self, value: Any, depth: int) -> None:
        is_new = id(value) not in self._positions
        self._write(self._positions.setdefault(id(value), len(self.objects)))
        if not is_new:
            return
        self.objects.append(value)
        if isinstance(value, np.ndarray):
            self._write(value.dtype.str, value.ndim, value.flags.c_contiguous, value.flags.aligned)
        elif plain_of(value) is not value:
            self._value(plain_of(value))
        elif is_generated(value):
            self._write(value.__name__, [*inspect.signature(value).parameters])
        elif _is_known_by_name(value):
            self._write(getattr(value, "__module__", None), getattr(value, "__qualname__", None))
            if inspect.isbuiltin(value) and not inspect.ismodule(value.__self__):
                self._value(value.__self__, depth + 1)
        elif isinstance(value, (types.FunctionType, type)):
            self._unread.append(value)
        elif inspect.ismodule(value):
            self._write(value.__name__)
            is_settled = is_library(value) and value.__name__ not in ("random", "string")
            self._holders += [] if is_settled else [_Holder(value, depth)]
        else:
            self._holders.append(_Holder(value, depth))
            self._value(type(value))

    def _function(self, function: types.FunctionType) -> None:
        if (extension := extension_of(function)) and extension not in self.extensions:
            self.extensions.append(extension)
            self._values(extension.uses)
        self._values([*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).items()])
        if extension:
            self._write(function.__module__, function.__qualname__)
            return
        outer = list(function.__code__.co_freevars)
        for code in nested_code(function.__code__):
            # Lines count from the function's first, so that an edit above it recompiles nothing.
            lines = [(line or 0) and line - code.co_firstlineno for *_, line in code.co_lines()]
            self._write(code.co_name, code.co_code, code.co_names, code.co_varnames, lines)
            self._write(code.co_freevars, code.co_argcount, code.co_kwonlyargcount)
            self._write(code.co_exceptiontable, code.co_flags, code.co_posonlyargcount)
            for each in code.co_consts:
                self._constant(each)
            for instruction in dis.get_instructions(code):
                if instruction.opname == "LOAD_GLOBAL":
                    outer.append(instruction.argval)
            self._names |= dict.fromkeys(code.co_names)
        for name in dict.fromkeys(outer):
            try:
                value = global_value(function, name)
            except NameError:
                value = NameError
            read = partial(global_value, function, name)
            self._binding(_holder_of(function, name), name, read, value, 0)

    def _constant(self, value: Any) -> None:
        """One of a function's literals. A text may be the name of an attribute."""
        if isinstance(value, frozenset):
            self._write(sorted(map(repr, value)))
            self._value(value)
        elif isinstance(value, tuple):
            self._write(len(value))
            for each in value:
                self._constant(each)
        elif not isinstance(value, types.CodeType):
            self._write(hex(value) if type(value) is int else value)
            self._names |= {value: None} if type(value) is str and value.isidentifier() else {}

    def _class(self, cls: Any) -> None:
        self._write(cls.__qualname__, cls.__dictoffset__ == 0, vars(cls).get("__slots__"))
        if _is_engine(cls.__module__) and (cls is Fields or not cls.__flags__ & 1 << 9):
            return
        self._write(cls.__repr__ is object.__repr__ and cls.__module__)
        self._value(cls.__bases__)
        self._holders.append(_Holder(cls, 0))
        # Compiled code uses these without naming them.
        for name, member in vars(cls).items():
            if (
                name[:2] == "__"
                and name not in _UNUSED_HOOKS
                and (member is None or inspect.isfunction(member))
            ):
                self._write(name)
                self._value(member)
        self._value(vars(cls).get("__match_args__"))
        self._values([*getattr(cls, "_fields", ()), *getattr(cls, "_field_defaults", {}).items()])
        for name, field in vars(cls).get("__dataclass_fields__", {}).items():
            self._write(name, field.init, field.repr, field.compare, field.hash, field.kw_only)
            self._values([field.default, field.default_factory])
            self._names |= {name: None} if uses_all_fields(cls) else {}
        if issubclass(cls, enum.Enum):
            self._values([(name, member.value) for name, member in cls.__members__.items()])
            self._write(*map(repr, cls), *map(str, cls))
            for member in cls:
                self._object(member, 0)
        elif is_record_type(cls):
            self._schema(cls.__schema__)

    def _schema(self, schema: Any) -> None:
        self._write(schema.options.role, schema.options.storage, schema.options.frozen)
        for field in schema.fields:
            self._write(field.name, type(field.type).__name__, field.type.dtypes)
            self._values([vars(field.type).get(name) for name in ("cls", "element", "optional")])
            self._write(field.options.has_default)
            if field.cell:
                self._shape(field.type.shape, [])
            if field.cell or not field.type.has_object:
                self._values([field.options.default, field.options.default_factory])


_UNUSED_HOOKS = ("__new__", "__init_subclass__", "__getnewargs__", "__reduce__", "__deepcopy__")


def _holder_of(function: types.FunctionType, name: str) -> Any:
    names = function.__code__.co_freevars
    return (
        (function.__closure__ or ())[names.index(name)] if name in names else function.__globals__
    )


def _is_definition(name: str, value: Any) -> bool:
    """Whether the name has what `def`, `class` or `import` gave it."""
    if isinstance(value, property | staticmethod | classmethod | types.MemberDescriptorType):
        return True
    return inspect.ismodule(value) or (callable(value) and getattr(value, "__name__", "") == name)


def _may_change(holder: Any, name: str, value: Any) -> bool:
    """The engine's and the libraries' own names are left as they are, and so are enum members."""
    if isinstance(holder, enum.Enum):
        return name not in ("name", "value", *type(holder).__members__)
    if isinstance(holder, type) and isinstance(value, Field | enum.property):
        return False
    if isinstance(holder, enum.EnumType) and name in holder.__members__:
        return False
    if isinstance(holder, dict) or inspect.ismodule(holder):
        name = (holder if isinstance(holder, dict) else vars(holder)).get("__name__", "")
        return not _is_engine(name) and not is_library(sys.modules.get(name))
    return not isinstance(holder, type) or not _is_engine(holder.__module__)
