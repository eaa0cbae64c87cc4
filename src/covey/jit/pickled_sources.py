"""Sending the text of a notebook's cells along with a compiled function that is pickled."""

import contextlib
import inspect
import linecache
import os
import types
from collections.abc import Iterator
from typing import Any, get_args

from covey.ecs.record_type import is_record_type
from covey.ecs.scopes import annotation_names
from covey.jit.sources import global_value
from covey.resumable.sources import nested_code

_WRAPPED = ("__func__", "fget", "fset")


class PickledSources:
    """Carries the source of a compiled function through a pickle, since the compiler needs it.

    A cell has no file, and cloudpickle drops the name of the file from the code that it sends.
    """

    def __init__(
        self,
        function: types.FunctionType,
        texts: dict[str, list[str]] | None = None,
        homes: tuple[tuple[types.FunctionType, str], ...] = (),
    ) -> None:
        self._function = function
        for each, file in homes:
            if each.__code__.co_filename != file:
                each.__code__ = _in_file(each.__code__, file)
        for file, lines in (texts or {}).items():
            if not os.path.exists(file):
                linecache.cache[file] = sum(map(len, lines)), None, lines, file

    def __reduce__(self) -> tuple[Any, ...]:
        homes = tuple((each, each.__code__.co_filename) for each in _reached_from(self._function))
        files = sorted({file for _, file in homes})
        texts = {file: lines for file in files if (lines := linecache.getlines(file))}
        return PickledSources, (self._function, texts, homes)


def _in_file(code: types.CodeType, file: str) -> types.CodeType:
    inner = (_in_file(c, file) if isinstance(c, types.CodeType) else c for c in code.co_consts)
    return code.replace(co_filename=file, co_consts=tuple(inner))


def _reached_from(function: types.FunctionType) -> Iterator[types.FunctionType]:
    """The functions of the same module that compiling this one may need."""
    pending: list[Any] = [function]
    seen: set[int] = set()
    for value in pending:
        if id(value) in seen:
            continue
        seen.add(id(value))
        if isinstance(value, types.FunctionType):
            if value.__module__ == function.__module__:
                yield value
                pending += _named_by(value)
        elif isinstance(value, type):
            if value.__module__ == function.__module__:
                pending += [*vars(value).values(), *value.__bases__]
            if is_record_type(value):
                pending += [each.type.annotation for each in vars(value)["__schema__"].fields]
        elif isinstance(value, staticmethod | classmethod | property | types.MethodType):
            pending += [getattr(value, name, None) for name in _WRAPPED]
        else:
            pending += [type(value), *(value if type(value) is tuple else get_args(value))]


def _named_by(function: types.FunctionType) -> Iterator[Any]:
    code = function.__code__
    owner = code.co_qualname.partition(".")[0]  # A method reaches its class through `self`.
    used = [name for each in nested_code(code) for name in each.co_names]
    for name in (owner, *code.co_freevars, *used):
        with contextlib.suppress(NameError):
            yield global_value(function, name)
    yield from annotation_names(function).values()
    with contextlib.suppress(NameError):
        yield from inspect.get_annotations(function).values()
