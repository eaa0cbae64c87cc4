"""What sort of Python object something is, as far as the compiler cares."""

import abc
import inspect
import sys
import types
import typing
from typing import Any

import numpy as np

from covey.ecs._core import world_of
from covey.ecs.field_parts import record_of

NUMPY_NUMBERS = (np.bool, np.float32, np.float64, np.signedinteger, np.uint8, np.uint16, np.uint32)
_PLAIN_BASES = (object, abc.ABC, typing.Generic, typing.Protocol)
_UNUSUAL_HOOKS = ("__getattr__", "__getattribute__", "__setattr__", "__del__", "__new__")


def is_library(value: Any) -> bool:
    """Whether this module, class or function belongs to Python or to NumPy."""
    name = value.__name__ if inspect.ismodule(value) else getattr(value, "__module__", None)
    package = str(name).partition(".")[0]
    if package not in ("numpy", *sys.stdlib_module_names):
        return False
    # A game may well have a module of its own that is called `select` or `sched`.
    file = getattr(sys.modules.get(package), "__file__", None)
    return package == "numpy" or file is None or file.startswith((sys.base_prefix, sys.prefix))


def is_generated(function: object) -> bool:
    """Whether `@dataclass` wrote this method."""
    if not isinstance(function, types.FunctionType):
        return False
    return bool(inspect.unwrap(function).__code__.co_qualname.startswith("__create_fn__."))


def is_named_tuple(cls: type) -> bool:
    """And not a subclass that makes its values in a way of its own."""
    maker = next(base for base in cls.__mro__ if "__new__" in vars(base))
    return issubclass(cls, tuple) and "_fields" in vars(maker)


def why_not_plain(cls: type) -> str | None:
    """Why the objects of a class are more than their attributes, if they are."""
    for base in (each for each in cls.__mro__ if each not in _PLAIN_BASES):
        if is_library(base) or not base.__flags__ & 1 << 9:  # the flag of a class made in Python
            return f"The contents of a {base.__name__} are hidden from it."
        for hook in _UNUSUAL_HOOKS:
            if hook in vars(base) and not is_generated(vars(base)[hook]):
                return f"{base.__name__} has a {hook} of its own."
    return None


def is_in_a_world(value: object) -> bool:
    """Whether it is a world's record, or a part of one's field, which kernels can change."""
    return world_of(value) is not None or record_of(value) is not None
