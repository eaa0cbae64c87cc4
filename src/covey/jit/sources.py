"""The syntax tree of a function that is to be compiled, and the meaning of its names."""

import ast
import builtins
import copy
import types
from typing import Any

from covey.jit.refusal import Refusal
from covey.resumable import MissingSource, sources
from covey.resumable.sources import Definition


def definition_of(function: types.FunctionType) -> Definition:
    try:
        return sources.definition_of(function.__code__)
    except MissingSource as error:
        raise Refusal(str(error)) from None


def with_private_names(node: Definition, function: types.FunctionType) -> Definition:
    """Inside a class, Python reads `__name` as `_Class__name`."""
    owner = (sources.enclosing_class(function.__code__) or "").lstrip("_")
    if not owner:
        return node
    node = copy.deepcopy(node)
    for each in ast.walk(node):
        for field in ("id", "attr", "arg") if not isinstance(each, ast.keyword) else ():
            name = getattr(each, field, "")
            if name.startswith("__") and not name.endswith("__"):
                setattr(each, field, f"_{owner}{name}")
    return node


def global_value(function: types.FunctionType, name: str) -> Any:
    """What a name that is not local means in this function. Raises NameError."""
    try:
        if name in function.__code__.co_freevars:
            cells = function.__closure__ or ()
            return cells[function.__code__.co_freevars.index(name)].cell_contents
        in_module = name in function.__globals__
        return function.__globals__[name] if in_module else vars(builtins)[name]
    except (KeyError, ValueError):
        raise NameError(f"name {name!r} is not defined") from None
