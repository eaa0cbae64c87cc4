"""The statements of a file that give each module variable and class attribute its first value."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_REFERENCES = (ast.Name, ast.Attribute, ast.Subscript, ast.IfExp, ast.BoolOp)
_BLOCKS = ("body", "orelse", "handlers", "finalbody", "cases")


@dataclass
class Assignments:
    """Those that assign one name, store into its value, or do nothing but call a method of it."""

    texts: list[str] = field(default_factory=list)
    """Each is without comments and layout, and begins with the `if` or `for` lines around it."""
    is_definition: bool = False
    """Whether the name comes from `def`, `class` or `import`."""
    is_reference: bool = True
    """Whether its value is only picked from elsewhere, as in `hero = players[0]`."""
    value: ast.expr | None = None
    """The right side, if all there is is one plain assignment."""


def statements_in(text: str) -> dict[str, Assignments]:
    """The keys are qualified names, such as `score` and `Enemy.count`."""
    found: dict[str, Assignments] = {}
    for scope, around, node in _walk(ast.parse(text), "", ""):
        is_definition = isinstance(node, (*_DEFINITIONS, ast.Import, ast.ImportFrom))
        value = node.value if isinstance(node, ast.Assign | ast.AnnAssign) else None
        for name, is_bound in _names_in(node):
            own = found.setdefault(scope + _mangled(name, scope), Assignments())
            is_whole = isinstance(node, ast.AnnAssign) or (
                isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name)
            )
            own.value = value if is_whole and not own.texts else None
            own.texts.append(around + _header(node))
            own.is_definition |= is_definition
            own.is_reference &= not is_bound or isinstance(value, _REFERENCES)
    return found


def _walk(parent: ast.AST, scope: str, around: str) -> Iterator[tuple[str, str, ast.AST]]:
    for node in (each for block in _BLOCKS for each in getattr(parent, block, ())):
        yield scope, around, node
        if isinstance(node, ast.ClassDef):
            yield from _walk(node, f"{scope}{node.name}.", "")
        elif not isinstance(node, _DEFINITIONS):
            yield from _walk(node, scope, around + _header(node))


def _parts(node: ast.AST) -> list[ast.AST]:
    """The parts of a statement, other than the statements in it."""
    values = [value for name, value in ast.iter_fields(node) if name not in _BLOCKS]
    flat = [each for value in values for each in (value if isinstance(value, list) else [value])]
    return [each for each in flat if isinstance(each, ast.AST)]


def _header(node: ast.AST) -> str:
    return type(node).__name__ + ",".join(map(ast.dump, _parts(node)))


def _names_in(node: ast.AST) -> Iterator[tuple[str, bool]]:
    """Each dotted name that a statement sets up, and whether it is bound or only changed."""
    if isinstance(node, _DEFINITIONS):
        yield node.name, True
    elif isinstance(node, ast.Import | ast.ImportFrom):
        yield from ((each.asname or each.name.partition(".")[0], True) for each in node.names)
    elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        yield from ((name, False) for name in _prefixes(node.value.func)[:-1])
    elif not isinstance(node, ast.AnnAssign) or node.value is not None:
        pending = _parts(node)
        for each in pending:
            if isinstance(getattr(each, "ctx", None), ast.Store):
                yield from ((name, isinstance(each, ast.Name)) for name in _prefixes(each))
            if not isinstance(each, ast.comprehension | ast.Lambda):
                pending += ast.iter_child_nodes(each)


def _prefixes(node: ast.AST) -> list[str]:
    """For `a.b[0].c`, these are `a`, `a.b` and `a.b.c`."""
    if isinstance(node, ast.Name):
        return [node.id]
    if isinstance(node, ast.Attribute) and (names := _prefixes(node.value)):
        return [*names, f"{names[-1]}.{node.attr}"]
    return _prefixes(node.value) if isinstance(node, ast.Subscript) else []


def _mangled(name: str, scope: str) -> str:
    """Inside a class, Python reads `__name` as `_Class__name`."""
    is_private = scope and name.startswith("__") and not name.endswith("__")
    return f"_{scope.split('.')[-2].lstrip('_')}{name}" if is_private else name
