"""Turning annotations into types, and taking them apart."""

import types
import typing
from collections.abc import Callable
from typing import Annotated, Any, ForwardRef, get_args, get_origin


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


def unwrap(annotation: Any) -> tuple[Any, tuple[Any, ...], bool]:
    """Split a marked type into `(T, marks, optional)`, with `| None` inside the mark or outside."""
    inner, optional = without_none(annotation)
    inner, marks = without_marks(inner)
    inner, optional_inside = without_none(inner)
    return inner, marks, optional or optional_inside


def unmarked(annotation: Any) -> Any:
    """The type behind `Annotated` and `NewType`."""
    annotation = without_marks(annotation)[0]
    while isinstance(annotation, typing.NewType):
        annotation = without_marks(annotation.__supertype__)[0]
    return annotation
