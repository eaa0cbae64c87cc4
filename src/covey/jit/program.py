"""Everything that a compiled system can reach, and a key that changes whenever any of it does."""

import dis
import enum
import hashlib
import inspect
import sys
import types
from collections import deque
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from covey.ecs._core import Field, field_values
from covey.ecs.handle import Handle
from covey.ecs.record_type import is_record_type
from covey.ecs.records import Fields
from covey.jit.extension import Extension, extension_of
from covey.jit.sources import global_value
from covey.math.value import Floats
from covey.resumable.sources import nested_code

# Compiled code calls these without naming them.
_OPERATORS = [
    "add",
    "sub",
    "mul",
    "truediv",
    "floordiv",
    "mod",
    "pow",
    "and",
    "or",
    "xor",
    "lshift",
    "rshift",
    "matmul",
]
_HOOKS = [
    "init",
    "post_init",
    "bool",
    "len",
    "contains",
    "getitem",
    "setitem",
    "call",
    "neg",
    "pos",
    "invert",
    "abs",
    "int",
    "float",
]
_IMPLIED = [f"__{side}{name}__" for name in _OPERATORS for side in ("", "r", "i")]
_IMPLIED += [f"__{name}__" for name in (*_HOOKS, "eq", "ne", "lt", "le", "gt", "ge")]
# A property can make a new object each time, so a chain of attributes has to end somewhere.
MAX_ATTRIBUTE_DEPTH = 8


def is_library(value: Any) -> bool:
    """Whether this module, class or function belongs to Python or to NumPy."""
    name = value.__name__ if inspect.ismodule(value) else getattr(value, "__module__", None)
    package = str(name).partition(".")[0]
    if package not in ("numpy", *sys.stdlib_module_names):
        return False
    # A game may well have a module of its own that is called `select` or `sched`.
    file = getattr(sys.modules.get(package), "__file__", None)
    return package == "numpy" or file is None or file.startswith((sys.base_prefix, sys.prefix))


def _is_known_by_name(value: Any) -> bool:
    """Whether the versions that a cached kernel was made with settle what this does."""
    if isinstance(value, (types.FunctionType, type)):
        is_engine = str(value.__module__).startswith(("covey.ecs.", "covey.math."))
        return is_library(value) or (is_engine and not is_record_type(value))
    if inspect.ismodule(value):
        return is_library(value)
    return inspect.isroutine(value) or isinstance(value, Field)


@dataclass
class _Holder:
    """A module, class or constant object, and how many of the attribute names it was asked for."""

    value: Any
    depth: int
    asked: int = 0


class Program:
    """Reads bytecode and not source, so that a kernel from the cache costs no parsing.

    Which object an attribute is taken from is not known before types are. So each attribute name
    that any reached function uses is looked up in each reached module, class and constant.
    """

    def __init__(self, roots: Iterable[Any]) -> None:
        self.objects: list[Any] = []
        """Functions, classes and other objects. A kernel refers to them by position."""
        self.extensions: list[Extension] = []
        self._positions: dict[int, int] = {}
        self._digest = hashlib.sha256()
        self._names = list(_IMPLIED)
        self._holders: list[_Holder] = []
        self._unread: deque[Any] = deque()
        for root in roots:
            self._value(root)
        while self._read_next():
            pass

    @property
    def key(self) -> str:
        return self._digest.hexdigest()

    def position_of(self, value: object) -> int | None:
        return self._positions.get(id(value))

    def _write(self, *facts: object) -> None:
        self._digest.update(ascii(facts).encode())

    def _read_next(self) -> bool:
        if self._unread:
            value = self._unread.popleft()
            (self._class if isinstance(value, type) else self._function)(value)
            return True
        behind = [holder for holder in self._holders if holder.asked < len(self._names)]
        for holder in behind:
            for name in self._names[holder.asked :]:
                self._attribute(holder, name)
            holder.asked = len(self._names)
        return bool(behind)

    def _attribute(self, holder: _Holder, name: str) -> None:
        try:
            if isinstance(holder.value, type):  # Its bases are holders too.
                if name not in vars(holder.value):
                    return
                value = vars(holder.value)[name]
            elif name.startswith("__") or (
                isinstance(holder.value, Fields) and not hasattr(type(holder.value), name)
            ):
                return
            else:
                value = getattr(holder.value, name)
        except Exception:
            return
        self._write("attribute", self.position_of(holder.value), name)
        self._value(value, holder.depth + 1)

    def _value(self, value: Any, depth: int = 0) -> None:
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
        elif isinstance(value, Handle):
            self._write(value._id)
        elif isinstance(value, Floats):
            self._write(value)
            self._value(type(value))
        elif isinstance(value, np.ndarray):
            self._write(value.dtype, value.shape)
            self._digest.update(b"" if value.dtype.hasobject else value.tobytes())
        elif isinstance(value, (set, frozenset)):
            self._values(sorted(value, key=repr), depth)
        elif isinstance(value, Mapping):
            self._values([*value.keys(), *value.values()], depth)
        elif type(value) in (tuple, list):
            self._values(value, depth)
        elif isinstance(value, (staticmethod, classmethod, types.MethodType)):
            self._values([value.__func__, getattr(value, "__self__", None)], depth)
        elif isinstance(value, (property, enum.property)):
            self._values([value.fget, value.fset], depth)
        else:
            self._object(value, depth)

    def _values(self, values: Any, depth: int) -> None:
        self._write(len(values))
        for value in values:
            self._value(value, depth + 1)

    def _object(self, value: Any, depth: int) -> None:
        is_new = id(value) not in self._positions
        self._write(self._positions.setdefault(id(value), len(self.objects)))
        if not is_new:
            return
        self.objects.append(value)
        is_code = isinstance(value, (types.FunctionType, type))
        if _is_known_by_name(value):
            self._write(getattr(value, "__module__", None), getattr(value, "__name__", None))
        elif is_code:
            self._unread.append(value)
        else:
            self._holders.append(_Holder(value, depth))
            if isinstance(value, (Fields, tuple, list)):
                self._values(field_values(value) if isinstance(value, Fields) else value, depth)
            if not inspect.ismodule(value):
                self._value(type(value))

    def _function(self, function: types.FunctionType) -> None:
        if (extension := extension_of(function)) and extension not in self.extensions:
            self.extensions.append(extension)
        self._value([function.__defaults__, function.__kwdefaults__])
        outer = list(function.__code__.co_freevars)
        for code in nested_code(function.__code__):
            # Lines count from the function's first, so that an edit above it recompiles nothing.
            lines = [(line or 0) and line - code.co_firstlineno for *_, line in code.co_lines()]
            self._write(code.co_name, code.co_code, code.co_names, code.co_varnames, lines)
            self._write(code.co_freevars, code.co_argcount, code.co_kwonlyargcount)
            self._value([each for each in code.co_consts if not isinstance(each, types.CodeType)])
            for instruction in dis.get_instructions(code):
                if instruction.opname == "LOAD_GLOBAL":
                    outer.append(instruction.argval)
                elif instruction.opcode in dis.hasname and instruction.argval not in self._names:
                    self._names.append(instruction.argval)
        for name in dict.fromkeys(outer):
            try:
                self._value(global_value(function, name))
            except NameError:
                self._write("undefined")

    def _class(self, cls: Any) -> None:
        self._write(cls.__name__)
        self._value(cls.__bases__)
        self._holders.append(_Holder(cls, 0))
        if issubclass(cls, enum.Enum):
            self._value({name: member.value for name, member in cls.__members__.items()})
            for member in cls:
                self._object(member, 0)
        elif issubclass(cls, Fields):
            options = cls.__schema__.options
            self._write(options.role, options.storage, options.frozen)
            for field in cls.__schema__.fields:
                self._write(field.name, type(field.type).__name__, field.type.dtypes)
                self._value([vars(field.type).get(name) for name in ("cls", "element", "optional")])
                self._write(field.options.has_default)
                if not field.type.has_object:
                    self._value([field.options.default, field.options.default_factory])
