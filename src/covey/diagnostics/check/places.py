"""Telling the user's code from the rest, and finding lines in it."""

import ast
import functools
import linecache
import os
import sys
import sysconfig
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from covey.diagnostics.check.finding import SourceLine
from covey.tooling.systems import _plain_function

_ENGINE = Path(__file__).parents[2]
_GAMES_IN_ENGINE = (_ENGINE / "demos", _ENGINE / "cli" / "starter")
_LIBRARIES = {sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")}
_ADDERS = {"append", "appendleft", "extend", "insert", "add", "update", "setdefault"}

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda


@functools.cache
def is_users(file: str) -> bool:
    path = Path(file)
    if path.is_relative_to(_ENGINE):
        return any(map(path.is_relative_to, _GAMES_IN_ENGINE))
    is_installed = "site-packages" in path.parts or any(map(path.is_relative_to, _LIBRARIES))
    return os.path.isabs(file) and not is_installed


def file_of_class(cls: type) -> str:
    return getattr(sys.modules.get(cls.__module__), "__file__", None) or ""


def is_users_class(cls: type) -> bool:
    return is_users(file_of_class(cls))


def names_in(node: ast.AST) -> Iterator[str]:
    for each in ast.walk(node):
        if isinstance(each, (ast.Name, ast.Attribute)):
            yield last_name(each)


def last_name(node: ast.AST) -> str:
    """`b` for `b` and for `a.b`."""
    return getattr(node, "attr", None) or getattr(node, "id", "")


class Sources:
    """The game's files: the loaded modules in the folders of the files that are added."""

    def __init__(self) -> None:
        self._files: dict[str, None] = {}
        self._trees: dict[str, ast.Module] = {}

    def add(self, file: str) -> None:
        self._files[file] = None

    def modules(self) -> list[ModuleType]:
        folders = tuple({os.path.dirname(file) + os.sep for file in self._files})
        loaded = [each for each in list(sys.modules.values()) if type(each) is ModuleType]
        files = {module: str(vars(module).get("__file__")) for module in loaded}
        return [m for m, file in files.items() if file.startswith(folders) and is_users(file)]

    def trees(self) -> Iterator[tuple[str, ast.Module]]:
        for file in dict.fromkeys([*self._files, *(str(m.__file__) for m in self.modules())]):
            yield file, self._tree(file)

    def of_function(self, code: CodeType) -> SourceLine:
        """The line of its `def`, which may lie below decorators."""
        node = self._definition(code)
        return SourceLine(code.co_filename, code.co_firstlineno if node is None else node.lineno)

    def of_class(self, cls: type) -> SourceLine:
        file = file_of_class(cls)
        nodes = (node for node in ast.walk(self._tree(file)) if isinstance(node, ast.ClassDef))
        return SourceLine(
            file, next((node.lineno for node in nodes if node.name == cls.__name__), 1)
        )

    def of_parameter(self, code: CodeType, name: str) -> SourceLine:
        return self._within(code, lambda node: isinstance(node, ast.arg) and node.arg == name)

    def of_write(self, code: CodeType, kind: Any, parameters: Iterable[str] = ()) -> SourceLine:
        """The first assignment to a field of this type, or else where one is made or asked for."""
        fields = getattr(getattr(kind, "__schema__", None), "by_name", ())
        names = set(parameters)
        return self._within(
            code,
            lambda node: _stored_field(node) in fields,
            lambda node: _is_call_of(node, kind.__name__),
            lambda node: isinstance(node, ast.arg) and node.arg in names,
        )

    def written_field(self, code: CodeType, kind: Any) -> str | None:
        """What that assignment assigns to, as it is spelled there."""
        definition = self._definition(code)
        nodes: list[Any] = [] if definition is None else list(ast.walk(definition))
        stores = [node for node in nodes if _stored_field(node) in kind.__schema__.by_name]
        return ast.unparse(min(stores, key=lambda node: node.lineno)) if stores else None

    def function_at(self, place: SourceLine) -> str | None:
        around = [
            node.name
            for node in ast.walk(self._tree(place.file))
            if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef))
            and node.lineno <= place.line <= (node.end_lineno or 0)
        ]
        return ".".join(around) or None

    def of_call(self, code: CodeType, name: str) -> SourceLine:
        return self._within(code, lambda node: _is_call_of(node, name))

    def of_option(self, option: str, target: str, holder: str) -> SourceLine | None:
        """Where `option=target` is written, for choice in a statement that names the holder."""
        found = []
        for file, tree in self.trees():
            for call in (node for node in ast.walk(tree) if isinstance(node, ast.Call)):
                for keyword in (each for each in call.keywords if each.arg == option):
                    text = ast.unparse(keyword.value)
                    if target in names_in(keyword.value) or repr(target) in text:
                        found.append(
                            (holder not in names_in(call), SourceLine(file, keyword.lineno))
                        )
        return min(found)[1] if found else None

    def of_growth(self, owner: str, name: str) -> SourceLine:
        """Where something is added to a variable; or else where that is first mentioned."""
        found = [(True, True, SourceLine(next(iter(self._files)), 1))]
        for file, tree in self.trees():
            for statement in tree.body:
                words = {getattr(statement, "name", Path(file).stem), *names_in(statement)}
                for node in ast.walk(statement) if name in words else ():
                    is_added_to = name in names_in(_grown_by(node) or ast.Pass())
                    if is_added_to or last_name(node) == name:
                        place = SourceLine(file, getattr(node, "lineno", 1))
                        found.append((not is_added_to, owner not in words, place))
        return min(found, key=lambda each: (each[0], each[1], each[2].line == 1, each[2]))[2]

    def _within(self, code: CodeType, *tests: Callable[[ast.AST], bool]) -> SourceLine:
        """The first line that passes the first test that any does; or else that of the `def`."""
        definition = self._definition(code)
        nodes: list[Any] = [] if definition is None else list(ast.walk(definition))
        for test in tests:
            if lines := [node.lineno for node in nodes if test(node)]:
                return SourceLine(code.co_filename, min(lines))
        return self.of_function(code)

    def _definition(self, code: CodeType) -> Definition | None:
        for node in ast.walk(self._tree(code.co_filename)):
            if isinstance(node, Definition):
                first = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
                if (
                    first == code.co_firstlineno
                    and getattr(node, "name", "<lambda>") == code.co_name
                ):
                    return node
        return None

    def _tree(self, file: str) -> ast.Module:
        if file not in self._trees:
            linecache.checkcache(file)
            try:
                self._trees[file] = ast.parse("".join(linecache.getlines(file)))
            except (SyntaxError, ValueError):  # It has been edited since it was loaded.
                self._trees[file] = ast.Module([], [])
        return self._trees[file]


def code_of(function: Any) -> CodeType | None:
    """That of the `def` behind a method, a partial, a wrapper or a callable object."""
    plain = _plain_function(function)
    return None if plain is None else plain.__code__


def _is_call_of(node: ast.AST, name: str) -> bool:
    return isinstance(node, ast.Call) and last_name(node.func) == name


def _grown_by(node: ast.AST) -> ast.AST | None:
    """`a` for `a.append(...)` and its like, for `a += ...` and for `a[key] = ...`."""
    if isinstance(node, ast.Call) and last_name(node.func) in _ADDERS:
        return getattr(node.func, "value", None)
    if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store):
        return node.value
    return node.target if isinstance(node, ast.AugAssign) else None


def _stored_field(node: ast.AST) -> str | None:
    """`x` for `a.x = ...` and for `a.x[:] = ...`."""
    if isinstance(node, (ast.Attribute, ast.Subscript)) and isinstance(node.ctx, ast.Store):
        return getattr(node.value if isinstance(node, ast.Subscript) else node, "attr", None)
    return None
