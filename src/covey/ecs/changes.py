"""Asking one component or resource whether it has changed."""

import contextlib
import ctypes
import sys
import types
from typing import Any

from covey.ecs import mistakes
from covey.ecs._core import Field, check_writable, column_address, is_newer, place_of
from covey.reflect.scalars import ScalarDescriptor
from covey.resumable.sources import nested_code


def is_changed(reference: object) -> bool:
    """Return whether a component or resource was written or added since the system last ran."""
    return is_newer(reference, False)


def is_added(reference: object) -> bool:
    """Return whether a component or resource was added since the system last ran."""
    return is_newer(reference, True)


def set_untracked(component: Any, /, **values: float) -> None:
    """Assign number fields of a component in a world, without counting that as a change.

    Use it for a system's own bookkeeping, such as a clock, which `Changed` should not report.
    """
    if not hasattr(component, "__schema__") or place_of(component)[0] is None:
        raise mistakes.wrong_type("set_untracked", "a component from a query", component)
    for name, value in values.items():
        field = number_field(component.__class__, name)
        check_writable(component, name)
        stored = field.leaves[0].dtype.type(*field.check(value)).tobytes()
        ctypes.memmove(column_address(component, name), stored, len(stored))


def number_field(cls: Any, name: str) -> Field:
    field: Field | None = cls.__schema__.by_name.get(name)
    if field is None:
        raise mistakes.no_such_field(cls, name)
    if not isinstance(field.type, ScalarDescriptor):
        raise TypeError(f"set_untracked takes number fields, and {field.label} is none. Assign it.")
    return field


def asks_about_changes(function: Any, classes: list[type]) -> bool:
    """Whether the function, or anything that it names, mentions `is_changed` or `is_added`.

    Stamps are only kept for types that somebody watches, and they must be there before the
    question is first asked. `classes` are searched for the methods that it names.
    """
    seen: set[types.FunctionType] = set()
    pending = [function]
    while pending:
        value = pending.pop()
        if isinstance(value, (types.MethodType, staticmethod, classmethod)):
            value = value.__func__
        elif isinstance(value, property):
            value = value.fget
        if value is is_changed or value is is_added:
            return True
        if isinstance(value, types.FunctionType) and value not in seen:
            seen.add(value)
            pending += _named_by(value, classes)
    return False


def _named_by(function: types.FunctionType, classes: list[type]) -> list[Any]:
    names = {name for code in nested_code(function.__code__) for name in code.co_names}
    values = [function.__globals__[name] for name in names if name in function.__globals__]
    for cell in function.__closure__ or ():
        with contextlib.suppress(ValueError):  # It has not been assigned yet.
            values.append(cell.cell_contents)
    holders: list[Any] = [value for value in values if _is_own_module(value)]
    for cls in (*classes, *(value for value in values if isinstance(value, type))):
        holders += cls.__mro__
    return values + [vars(each)[name] for each in holders for name in names if name in vars(each)]


def _is_own_module(value: object) -> bool:
    """Whether this is a module that could use Covey, and so is worth searching."""
    if not isinstance(value, types.ModuleType):
        return False
    package = value.__name__.partition(".")[0]
    return package != "numpy" and package not in sys.stdlib_module_names
