"""Finding what a name in a string annotation means, also where it is a local of a function.

Python keeps no local that only an annotation uses. So the enclosing functions are asked while they
run, and a function remembers their answers. Once they have returned, a class can still be found by
its qualified name, as long as it is clear which call defined it.
"""

import builtins
import contextlib
import gc
import inspect
import sys
import types
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from covey.reflect.annotations import evaluate

_PICKLED = "__covey_pickled_names__"


class ForgottenNameError(NameError):
    """The name was a local of a function that has returned."""


def scope_of(qualified_name: str, module_names: Mapping[str, Any]) -> Callable[[str], Any]:
    """For a definition that is being made. The result raises KeyError for an unknown name."""

    def look_up(name: str) -> Any:
        for owner in _enclosing(qualified_name):
            frame = _frame_of(owner, module_names)
            if frame is not None and name in frame.f_locals:
                return frame.f_locals[name]
        return module_names[name] if name in module_names else vars(builtins)[name]

    return look_up


def scope_of_function(function: types.FunctionType) -> Callable[[str], Any]:
    cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))

    def look_up(name: str) -> Any:
        with contextlib.suppress(KeyError, ValueError):
            return cells[name].cell_contents
        remembered = vars(function).get("__covey_names__", {})
        if name in remembered:
            return remembered[name]
        if (pickled := vars(function).get(_PICKLED)) is not None and name in pickled.names:
            return pickled.names[name]
        for value in _local_meanings(function, name):
            vars(function)["__covey_names__"] = remembered | {name: value}
            return value
        return function.__globals__[name] if name in function.__globals__ else vars(builtins)[name]

    return look_up


def remember_names(function: object) -> None:
    """Keep the names that a new function's annotations use: past its maker, and in a pickle."""
    if isinstance(function, types.FunctionType):
        vars(function)[_PICKLED] = _PickledNames(function, {})
        if "<locals>" in function.__qualname__:
            annotation_names(function)


def annotation_names(function: types.FunctionType) -> dict[str, Any]:
    """What the names in a function's string annotations mean, as far as they can be found."""
    names: dict[str, Any] = {}
    look_up = scope_of_function(function)
    with contextlib.suppress(Exception):  # It is reported when the system is added.
        for annotation in function.__annotations__.values():
            evaluate(annotation, lambda name: names.setdefault(name, look_up(name)))
    return names


class _PickledNames:
    """cloudpickle sends only the globals that a function's body uses. This adds the others."""

    def __init__(self, function: types.FunctionType, names: dict[str, Any]) -> None:
        self.function, self.names = function, names

    def __reduce__(self) -> tuple[Any, ...]:
        return _PickledNames, (self.function, annotation_names(self.function))


def _local_meanings(function: types.FunctionType, name: str) -> Iterator[Any]:
    """The best comes first. There is none if the name is not a local."""
    module_names = function.__globals__
    for owner in _enclosing(function.__code__.co_qualname):
        frame = _frame_of(owner, module_names)
        if frame is not None:
            yield from [frame.f_locals[name]] if name in frame.f_locals else []
            continue
        code = _code_named(owner, module_names)
        is_local = code is not None and name in code.co_varnames + code.co_cellvars
        if is_local or (code is None and "<locals>" in function.__code__.co_qualname):
            yield from _classes_left_by(owner, function, name)
        if code is not None and is_local:
            if name not in code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]:
                yield from _in_callers(name, module_names)
            raise ForgottenNameError(f"{name} is a variable of {owner}, which has returned")
    if name not in module_names and name not in vars(builtins):
        yield from _in_callers(name, module_names)


def _enclosing(qualified_name: str) -> list[str]:
    """The functions around a definition, innermost first."""
    pieces = qualified_name.split(".")
    return [".".join(pieces[:at]) for at, piece in enumerate(pieces) if piece == "<locals>"][::-1]


def _running(module_names: Mapping[str, Any]) -> Iterator[types.FrameType]:
    frame: types.FrameType | None = sys._getframe()
    while frame is not None:
        if frame.f_globals is module_names:
            yield frame
        frame = frame.f_back


def _frame_of(owner: str, module_names: Mapping[str, Any]) -> types.FrameType | None:
    return next((f for f in _running(module_names) if f.f_code.co_qualname == owner), None)


def _in_callers(name: str, module_names: Mapping[str, Any]) -> Iterator[Any]:
    """A factory that has returned may have handed its types to one of the callers."""
    for frame in _running(module_names):
        if frame.f_locals is not module_names and name in frame.f_locals:
            yield frame.f_locals[name]


def _code_named(owner: str, module_names: Mapping[str, Any]) -> types.CodeType | None:
    first, *rest = owner.partition(".<locals>")[0].split(".")
    found: Any = module_names.get(first)
    for name in rest:
        found = getattr(found, name, None)
    pending = [getattr(inspect.unwrap(found), "__code__", None)]
    for code in pending:
        if isinstance(code, types.CodeType):
            if code.co_qualname == owner:
                return code
            pending += code.co_consts
    return None


def _classes_left_by(owner: str, function: types.FunctionType, name: str) -> list[type]:
    wanted = (function.__globals__.get("__name__"), f"{owner}.<locals>.{name}")
    classes: list[type] = [object]
    seen = {id(object)}
    for cls in classes:
        below: list[type] = type.__subclasses__(cls)
        new = [each for each in below if id(each) not in seen]
        seen.update(map(id, new))
        classes += new
    found = [c for c in classes if c.__qualname__ == wanted[1] and c.__module__ == wanted[0]]
    if len(found) > 1 and _has_undecided_twin(function, name):
        gc.collect()  # The twin may be garbage.
        if _has_undecided_twin(function, name):
            raise ForgottenNameError(f"{owner} has defined several classes called {name}")
    return found[-1:]


def _has_undecided_twin(function: types.FunctionType, name: str) -> bool:
    """Whether another call has made the same function, which could mean the newest class."""
    return any(
        isinstance(other, types.FunctionType)
        and other is not function
        and name not in vars(other).get("__covey_names__", {})
        for other in gc.get_referrers(function.__code__)
    )
