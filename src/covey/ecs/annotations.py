"""Turning annotations into types, also where they are strings that name local classes."""

import builtins
import sys
import types
import typing
from collections.abc import Callable, Iterator, Mapping
from typing import Annotated, Any, ForwardRef, get_args, get_origin

from covey.ecs._core import Record


def evaluate(annotation: Any, look_up: Callable[[str], Any]) -> Any:
    """Replace the strings in an annotation. `look_up` raises KeyError for an unknown name."""

    class Names(dict[str, Any]):
        def __missing__(self, name: str) -> Any:
            return look_up(name)

    if isinstance(annotation, ForwardRef):
        annotation = annotation.__forward_arg__
    if isinstance(annotation, str):
        return evaluate(eval(annotation, {}, Names()), look_up)
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is None or origin is typing.Literal:
        return annotation
    if origin is Annotated:
        evaluated = (evaluate(arguments[0], look_up), *arguments[1:])
    else:
        evaluated = tuple(evaluate(argument, look_up) for argument in arguments)
    if all(new is old for new, old in zip(evaluated, arguments, strict=True)):
        return annotation
    return (typing.Union if origin is types.UnionType else origin)[evaluated]


def union_members(annotation: Any) -> tuple[Any, ...]:
    is_union = get_origin(annotation) in (typing.Union, types.UnionType)
    return get_args(annotation) if is_union else (annotation,)


def without_none(annotation: Any) -> tuple[Any, bool]:
    """Split `T | None` into `(T, True)`. Anything else gives `(annotation, False)`."""
    members = union_members(annotation)
    others = [member for member in members if member is not types.NoneType]
    return (others[0], True) if len(members) == 2 and len(others) == 1 else (annotation, False)


def without_marks(annotation: Any) -> tuple[Any, tuple[Any, ...]]:
    """Split `Annotated[T, *marks]` into `(T, marks)`."""
    if get_origin(annotation) is Annotated:
        return get_args(annotation)[0], get_args(annotation)[1:]
    return annotation, ()


def running_frames() -> Iterator[types.FrameType]:
    frame: types.FrameType | None = sys._getframe(1)
    while frame is not None:
        yield frame
        frame = frame.f_back


def scope_of(qualified_name: str, module_names: Mapping[str, Any]) -> Callable[[str], Any]:
    """Finds names as the definition with this `__qualname__` would have seen them.

    Python keeps no local that only an annotation uses. So this asks the enclosing functions while
    they run; and after they have returned, takes the newest record class that they defined.
    """
    pieces = qualified_name.split(".")
    enclosing = [".".join(pieces[:end]).removesuffix(".<locals>") for end in range(1, len(pieces))]

    def look_up(name: str) -> Any:
        for owner in reversed(enclosing):
            for frame in running_frames():
                if frame.f_code.co_qualname == owner and frame.f_globals is module_names:
                    if name in frame.f_locals:
                        return frame.f_locals[name]
                    break
            else:
                wanted = (module_names.get("__name__"), f"{owner}.<locals>.{name}")
                if found := _classes_named(Record, wanted) if "<locals>" in pieces else []:
                    return found[-1]
        return module_names[name] if name in module_names else vars(builtins)[name]

    return look_up


def scope_of_function(function: types.FunctionType) -> Callable[[str], Any]:
    outer = scope_of(function.__code__.co_qualname, function.__globals__)
    cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))

    def look_up(name: str) -> Any:
        try:
            return cells[name].cell_contents
        except (KeyError, ValueError):
            pass
        try:
            return outer(name)
        except KeyError:
            # A factory that has returned may have handed its types to one of the callers.
            for frame in running_frames():
                if frame.f_globals is function.__globals__ and name in frame.f_locals:
                    return frame.f_locals[name]
            raise

    return look_up


def _classes_named(base: type, wanted: tuple[Any, str]) -> list[type]:
    found: list[type] = []
    cls: type
    for cls in base.__subclasses__():
        if (cls.__module__, cls.__qualname__) == wanted:
            found.append(cls)
        found += _classes_named(cls, wanted)
    return found
