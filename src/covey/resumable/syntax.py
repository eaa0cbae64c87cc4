"""Writing syntax trees from templates, and asking what a tree does in its own scope."""

import ast
from collections.abc import Iterator
from typing import Any, TypeAlias

Block: TypeAlias = list[ast.stmt]
Located: TypeAlias = ast.stmt | ast.expr

HIDDEN = "@"
"""Generated variables start with this, so that no variable of a program has their names."""

_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef)


def statements(template: str, at: Located, **parts: ast.expr | Block | str | int) -> Block:
    """Parse a template, and give its nodes the location of `at`.

    A name in it that is a key of `parts` stands for that expression, block, variable or number.
    Any other name is that of a hidden variable.
    """
    is_one_line = at.lineno == at.end_lineno
    end = at.end_col_offset if is_one_line else at.col_offset

    def filled(node: Any) -> Any:
        if isinstance(node, list):
            items = [filled(each) for each in node]
            return [one for each in items for one in (each if isinstance(each, list) else [each])]
        if not isinstance(node, ast.AST):
            return node
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Name):
            block = parts.get(node.value.id)
            if isinstance(block, list):
                return block or filled(ast.Pass())
        if isinstance(node, ast.Name):
            part = parts.get(node.id, HIDDEN + node.id)
            if not isinstance(part, str | int):
                return part
            node = ast.Name(part, node.ctx) if isinstance(part, str) else ast.Constant(part)
        for field, value in ast.iter_fields(node):
            setattr(node, field, filled(value))
        if "lineno" in node._attributes:
            node.lineno = node.end_lineno = at.lineno
            node.col_offset, node.end_col_offset = at.col_offset, end
        return node

    block: Block = filled(ast.parse(template).body)
    return block


def expression(template: str, at: Located, **parts: ast.expr | str | int) -> ast.expr:
    """Parse the template of one expression, as `statements` does."""
    (statement,) = statements(template, at, **parts)
    assert isinstance(statement, ast.Expr)
    return statement.value


def own_nodes(*roots: ast.AST) -> Iterator[ast.AST]:
    """Walk trees, without entering the bodies of the functions and classes that they define."""
    waiting = list(roots)
    while waiting:
        node = waiting.pop()
        yield node
        for field, value in ast.iter_fields(node):
            if field != "body" or not isinstance(node, _SCOPES):
                children = value if isinstance(value, list) else [value]
                waiting += [each for each in children if isinstance(each, ast.AST)]


def suspends(*roots: ast.AST) -> bool:
    """Tell whether a coroutine can be suspended in one of these trees."""
    return any(
        isinstance(each, ast.Await | ast.AsyncFor | ast.AsyncWith)
        or (isinstance(each, ast.comprehension) and each.is_async)
        for each in own_nodes(*roots)
    )


def calls(*roots: ast.AST) -> bool:
    """Tell whether one of these trees has a call, which might take the coroutine's state."""
    return any(isinstance(each, ast.Call) for each in own_nodes(*roots))
