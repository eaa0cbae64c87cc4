"""Finding the syntax tree of a function, and making sure that it is the one that was imported."""

import ast
import bisect
import dis
import functools
import inspect
import linecache
import warnings
from collections.abc import Iterator
from itertools import pairwise
from types import CodeType
from typing import Any, TypeAlias

from covey.resumable.errors import MissingSource

Definition: TypeAlias = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
_FILLERS = ("PUSH_NULL", "NOP", "EXTENDED_ARG")


def definition_of(code: CodeType) -> Definition:
    """Return the tree that `code` was compiled from. Callers share it, and must not change it."""
    candidates = [
        (node, compiled)
        for node, compiled in definitions_beside(code)
        if (compiled.co_firstlineno, compiled.co_name) == (code.co_firstlineno, code.co_name)
    ]
    # Of lambdas that are alike and share a line, the one in the same columns comes first.
    candidates.sort(key=lambda each: [*each[1].co_positions()] != [*code.co_positions()])
    # pytest rewrites `assert`, so that the bytecode no longer follows from the source.
    is_rewritten = any("@pytest_ar" in each.co_names for each in nested_code(code))
    for node, compiled in candidates:
        if is_rewritten or meaning(compiled) == meaning(code):
            return node
    raise MissingSource(
        f"{code.co_filename} no longer has the {code.co_name} that was imported from it. "
        "Start the program again."
    )


def definitions_beside(code: CodeType) -> list[tuple[Definition, CodeType]]:
    """Return the definitions in the file or notebook cell that `code` came from."""
    linecache.checkcache(code.co_filename)
    try:
        # findsource also asks a module's loader, but it first looks through every module.
        lines = linecache.getlines(code.co_filename) or inspect.findsource(code)[0]
    except OSError:
        raise MissingSource(
            f"The source of {code.co_name} is not available, as for a function that was typed at "
            "the bare Python prompt or made by exec. Put it in a file or a notebook cell."
        ) from None
    return definitions_in("".join(lines), code.co_filename)


@functools.lru_cache(maxsize=32)
def definitions_in(text: str, filename: str) -> list[tuple[Definition, CodeType]]:
    """Return each definition with the code that it compiles to, in the order of the text."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text, filename)
            module = compile(tree, filename, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, True)
    except (SyntaxError, ValueError):
        return []
    nodes: dict[int, list[Definition]] = {}
    for node in ast.walk(tree):
        if isinstance(node, Definition):
            line = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
            nodes.setdefault(line, []).append(node)
    found: dict[Definition, CodeType] = {}
    for code in nested_code(module):
        if own := [each for each in nodes.get(code.co_firstlineno, ()) if _fits(code, each)]:
            found[own[-1]] = code  # ast.walk gives the innermost of nested lambdas last.
        elif code.co_name == "<lambda>":
            others = [each for each in nodes.get(code.co_firstlineno, ()) if each not in found]
            found |= {each: code for each in others if _compiles_to(code, each)}
    return sorted(found.items(), key=lambda each: (each[0].lineno, each[0].col_offset))


def _fits(code: CodeType, node: Definition) -> bool:
    if not isinstance(node, ast.Lambda):
        return code.co_name == node.name
    # Several lambdas can share a line. Each has an instruction that lies inside its body.
    body = node.body
    start, end = (body.lineno, body.col_offset), (body.end_lineno, body.end_col_offset)
    return code.co_name == "<lambda>" and any(
        None not in (line, column) and start <= (line, column) < (end_line, end_column) <= end
        for line, end_line, column, end_column in code.co_positions()
    )


def _compiles_to(code: CodeType, node: Definition) -> bool:
    """Python 3.12 gives no columns to a lambda that returns a constant."""
    if not isinstance(node, ast.Lambda):
        return False
    alone = compile(ast.Expression(node), "", "eval", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, True)
    lambdas = [each for each in alone.co_consts if isinstance(each, CodeType)]
    return bool(lambdas) and meaning(lambdas[-1]) == meaning(code)


def enclosing_class(code: CodeType) -> str | None:
    """Return the name of the innermost class around `code`, which its private names get."""
    scopes = pairwise(code.co_qualname.split("."))
    classes = [name for name, after in scopes if name.isidentifier() and after != "<locals>"]
    return classes[-1] if classes else None


def nested_code(code: CodeType) -> Iterator[CodeType]:
    """Yield `code`, and all the code that is defined inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested_code(constant)


def meaning(code: CodeType) -> list[Any]:
    """List the instructions, less what differs when a notebook compiles statements one by one."""
    kept = [each for each in dis.get_instructions(code) if each.opname not in _FILLERS]
    offsets = [each.offset for each in kept]
    found: list[Any] = [code.co_name, code.co_varnames, [*map(_constant, code.co_consts)]]
    for each in kept:
        if each.opcode in dis.hasjrel:
            found.append((each.opname, bisect.bisect_left(offsets, each.argval)))
        else:
            is_constant = each.opcode in dis.hasconst
            action = "LOAD_ATTR" if each.opname == "LOAD_METHOD" else each.opname
            found.append((action, each.arg if is_constant else repr(each.argval)))
    return found


def _constant(value: Any) -> Any:
    if isinstance(value, CodeType):
        return meaning(value)
    return sorted(map(repr, value)) if isinstance(value, frozenset) else repr(value)
