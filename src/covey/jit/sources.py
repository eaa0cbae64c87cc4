"""Finding the syntax tree of a function, and making sure that it is the one that was imported."""

import ast
import bisect
import builtins
import copy
import dis
import functools
import inspect
import types
import warnings
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, TypeAlias

from covey.jit.refusal import Refusal

Definition: TypeAlias = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
_FILLERS = ("PUSH_NULL", "NOP", "EXTENDED_ARG")


def definition_of(function: types.FunctionType) -> Definition:
    code = function.__code__
    try:
        text = "".join(inspect.findsource(code)[0])
    except OSError:
        raise Refusal(
            f"The source of {code.co_name} is not available, as for a function that was typed at "
            "the bare Python prompt or made by exec. Put it in a file or a notebook cell."
        ) from None
    for node, compiled in _definitions(text, code.co_filename).get(code.co_firstlineno, ()):
        # pytest rewrites `assert`, so that the bytecode no longer follows from the source.
        is_rewritten = "@pytest_ar" in code.co_names and compiled.co_name == code.co_name
        if is_rewritten or _meaning(compiled) == _meaning(code):
            return node
    raise Refusal(
        f"{code.co_filename} no longer has the {code.co_name} that was imported from it. "
        "Start the program again."
    )


@functools.lru_cache(maxsize=32)
def _definitions(text: str, filename: str) -> dict[int, list[tuple[Definition, types.CodeType]]]:
    """Each definition with the code that it compiles to, by first line."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text, filename)
            module = compile(tree, filename, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, True)
    except (SyntaxError, ValueError):
        return {}
    codes: dict[int, list[types.CodeType]] = {}
    for code in nested_code(module):
        codes.setdefault(code.co_firstlineno, []).append(code)
    found: dict[int, list[tuple[Definition, types.CodeType]]] = {}
    for node in ast.walk(tree):
        if isinstance(node, Definition):
            line = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
            own = [code for code in codes.get(line, ()) if _is_code_of(code, node)]
            found.setdefault(line, []).extend((node, code) for code in own)
    return found


def _is_code_of(code: types.CodeType, node: Definition) -> bool:
    if not isinstance(node, ast.Lambda):
        return code.co_name == node.name
    # Several lambdas can share a line. Each has an instruction that ends where its body does.
    ends = {(line, column) for _, line, _, column in code.co_positions()}
    return code.co_name == "<lambda>" and (node.body.end_lineno, node.body.end_col_offset) in ends


def with_private_names(node: Definition, function: types.FunctionType) -> Definition:
    """Inside a class, Python reads `__name` as `_Class__name`."""
    scopes = function.__code__.co_qualname.split(".")
    classes = [name for name, after in pairwise(scopes) if "<locals>" not in (name, after)]
    if not classes or not classes[-1].strip("_"):
        return node
    node = copy.deepcopy(node)
    for each in ast.walk(node):
        for field in ("id", "attr", "arg") if not isinstance(each, ast.keyword) else ():
            name = getattr(each, field, "")
            if name.startswith("__") and not name.endswith("__"):
                setattr(each, field, f"_{classes[-1].lstrip('_')}{name}")
    return node


def nested_code(code: types.CodeType) -> Iterator[types.CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from nested_code(constant)


def _meaning(code: types.CodeType) -> list[Any]:
    """The instructions, less what differs when a notebook compiles statements one by one."""
    kept = [each for each in dis.get_instructions(code) if each.opname not in _FILLERS]
    offsets = [each.offset for each in kept]
    meaning: list[Any] = [code.co_name, code.co_varnames, [*map(_constant, code.co_consts)]]
    for each in kept:
        if each.opcode in dis.hasjrel:
            meaning.append((each.opname, bisect.bisect_left(offsets, each.argval)))
        else:
            is_constant = each.opcode in dis.hasconst
            action = "LOAD_ATTR" if each.opname == "LOAD_METHOD" else each.opname
            meaning.append((action, each.arg if is_constant else repr(each.argval)))
    return meaning


def _constant(value: Any) -> Any:
    if isinstance(value, types.CodeType):
        return _meaning(value)
    return sorted(map(repr, value)) if isinstance(value, frozenset) else repr(value)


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
