"""Naming a function's code so that another process finds it, and telling whether it changed."""

import ast
import hashlib
import inspect
import linecache
import re
from collections.abc import Iterator
from contextlib import suppress
from types import CodeType, FunctionType, ModuleType
from typing import Any

from covey.resumable.code_cache import cached_by_code
from covey.resumable.errors import MissingSource
from covey.resumable.sources import (
    definition_of,
    definitions_beside,
    definitions_in,
    meaning,
    nested_code,
)

_NUMBERING = 1
"""Raise this when a variant's positions or hidden variables get other numbers or meanings."""

_IGNORED = {"annotation", "returns", "type_comment", "type_params", "kind"}


@cached_by_code
def layout(code: CodeType) -> str:
    """Return a digest of a function's parameters and body.

    It ignores comments, docstrings, annotations and line numbers, and is the same in every version
    of Python. Without source it is a digest of the bytecode, which holds for one version only.
    """
    try:
        node = definition_of(code)
    except MissingSource:
        content = meaning(code)
    else:
        count = code.co_argcount + code.co_kwonlyargcount
        count += bool(node.args.vararg) + bool(node.args.kwarg)
        content = [type(node).__name__, code.co_varnames[:count], _plain(node.body)]
    return hashlib.sha256(ascii([_NUMBERING, content]).encode()).hexdigest()[:16]


def _plain(node: Any) -> Any:
    match node:
        case list():
            return [_plain(each) for each in node if not _is_docstring(each)]
        case ast.Constant(value):
            return ascii(value)
        case ast.JoinedStr(values):  # Versions of Python split the literal text differently.
            parts: list[Any] = [""]
            for each in values:
                if isinstance(each, ast.Constant):
                    parts[-1] += each.value
                else:
                    parts += [_plain(each), ""]
            return ["JoinedStr", parts]
        case ast.AST():
            fields = {name: each for name, each in ast.iter_fields(node) if each not in (None, [])}
            kept = [(name, _plain(fields[name])) for name in sorted(fields.keys() - _IGNORED)]
            return [type(node).__name__, kept]
    return node


def _is_docstring(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


@cached_by_code
def place_of(code: CodeType) -> str:
    """Return the name of a function's code in its module, such as `Door.open.<locals>.<lambda>#2`.

    Functions that share a qualified name are numbered in the order of the source, so a lambda
    without source raises MissingSource.
    """
    name = _name(code)
    try:
        node = definition_of(code)
    except MissingSource:
        if "<lambda>" in name:
            raise
        return name
    namesakes = [each for each, compiled in definitions_beside(code) if _name(compiled) == name]
    number = namesakes.index(node) + 1
    return name if number == 1 else f"{name}#{number}"


def find_code(module: ModuleType, place: str) -> CodeType | None:
    """Return the code that `place_of` gave this name, or None. Nothing is imported or run."""
    name, _, number = place.partition("#")
    for function in _outer_functions(module, name):
        for code in nested_code(function.__code__):
            with suppress(MissingSource):
                if _name(code) == name and place_of(code) == place:
                    return code
    # No name leads to a lambda in a table, or to a function that a decorator has put away.
    file = vars(module).get("__file__") or ""
    text = "".join(linecache.getlines(file, vars(module)))
    namesakes = [code for _, code in definitions_in(text, file) if _name(code) == name]
    return dict(enumerate(namesakes, 1)).get(int(number) if number.isdecimal() else 1)


def _name(code: CodeType) -> str:
    """Until Python 3.12, these comprehensions were scopes."""
    return re.sub(r"<(list|set|dict)comp>\.", "", code.co_qualname)


def _outer_functions(module: ModuleType, name: str) -> Iterator[FunctionType]:
    """Yield the module's functions that may have the named code inside them."""
    value: Any = module
    for part in name.partition(".<locals>")[0].split("."):
        value = inspect.getattr_static(value, part, None)
    waiting = [*vars(module).values()] if value is None else [value]
    seen = set()
    while waiting:
        value = waiting.pop()
        if id(value) not in seen:
            seen.add(id(value))
            if type(value) is FunctionType and value.__globals__ is vars(module):
                yield value
            if type(value) is property:
                waiting += [value.fget, value.fset, value.fdel]
            elif type(value) in (staticmethod, classmethod):
                waiting.append(value.__func__)
            else:
                waiting.append(inspect.getattr_static(value, "__wrapped__", None))
