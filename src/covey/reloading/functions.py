"""Giving new code to the functions that something still holds, such as observers and callbacks."""

import gc
from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from types import CodeType, FunctionType
from typing import Any

from covey.reloading.sources import ModuleSource
from covey.reloading.undo import Undo
from covey.tooling.systems import nested_code
from covey.tooling.values import FIRST_VERSION


def functions_of(sources: Iterable[ModuleSource]) -> list[FunctionType]:
    namespaces = {id(vars(source.module)) for source in sources}
    everything = gc.get_objects()
    return [f for f in everything if type(f) is FunctionType and id(f.__globals__) in namespaces]


def patch_functions(
    old: list[FunctionType],
    new: list[FunctionType],
    files: list[tuple[ModuleSource, ModuleSource]],
    undo: Undo,
) -> None:
    successors: dict[tuple[str, CodeType], CodeType] = {}
    for before, after in files:
        codes = _by_name(after.code)
        for name, earlier in _by_name(before.code).items():
            if len(earlier) == len(codes[name]):  # Or there is no telling which lambda is which.
                keys = [(code.co_filename, code) for code in earlier]
                successors.update(zip(keys, codes[name], strict=True))
    twins = {id(function.__code__): function for function in new}
    for function in old:
        was = function.__code__
        code = successors.get((was.co_filename, was))
        if code is None or code.co_freevars != was.co_freevars:
            continue
        # The defaults and annotations of a local function are those of the call that made it.
        twin = None if "<locals>" in code.co_qualname else twins.get(id(code))
        if twin is not None:
            for name in ("__defaults__", "__kwdefaults__", "__annotations__"):
                undo.set(function, name, getattr(twin, name))
        if twin is not None or _parameters(code) == _parameters(was):
            undo.set(function, "__code__", code)


def link_versions(old: Any, new: Any) -> None:
    """Rules and `set_enabled` then take either for the other."""
    if new is not old and type(new) is type(old) and isinstance(new, FunctionType | partial):
        vars(new).setdefault(FIRST_VERSION, vars(old).get(FIRST_VERSION, old))


def link_globals(before: dict[str, Any], after: dict[str, Any]) -> None:
    for name, new in after.items():
        old = before.get(name)
        is_redefined = type(new) is FunctionType is type(old) and new.__globals__ is after
        if is_redefined and new.__qualname__ == old.__qualname__:  # type: ignore[union-attr]
            link_versions(old, new)


def _by_name(module: CodeType) -> dict[str, list[CodeType]]:
    found = defaultdict(list)
    for code in nested_code(module):
        found[code.co_qualname].append(code)
    return found


def _parameters(code: CodeType) -> tuple[str, ...]:
    return code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
