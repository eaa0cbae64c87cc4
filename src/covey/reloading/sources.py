"""A game's own modules, and running their files again."""

import builtins
import dis
import functools
import importlib.util
import linecache
import os
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from covey.reloading.undo import Undo
from covey.tooling.systems import nested_code

_ENGINE = Path(__file__).resolve().parent.parent
_LIBRARIES = (Path(sysconfig.get_path("stdlib")).resolve(), _ENGINE)
_INSTALLED = {"site-packages", "dist-packages"}


@dataclass(frozen=True)
class ModuleSource:
    """A file's text, as it was when its module last ran."""

    module: ModuleType
    text: str
    code: CodeType

    @classmethod
    def read(cls, module: ModuleType) -> "ModuleSource":
        file = str(module.__file__)
        data = Path(file).read_bytes()
        code = compile(data, file, "exec", dont_inherit=True)
        return cls(module, importlib.util.decode_source(data), code)

    def pin(self) -> None:
        """The compiler and tracebacks then see this text, whatever the file has by now."""
        file = self.code.co_filename
        lines = [line + "\n" for line in self.text.split("\n")]
        linecache.cache[file] = len(self.text), None, lines, file

    def run(self, earlier: "ModuleSource") -> None:
        """The module keeps its namespace, so that functions which are still in use see it."""
        names = vars(self.module)
        names.get("__annotations__", {}).clear()
        for name in _assigned(earlier.code) - _assigned(self.code):
            if not name.startswith("__"):
                names.pop(name, None)
        # An annotation that names a later class must mean what it would in a new process.
        for name in [name for name, value in names.items() if isinstance(value, type)]:
            del names[name]
        exec(self.code, names)


def modules_in(folder: Path) -> list[ModuleType]:
    """The imported ones, less what is installed there."""
    return list({each: None for each in list(sys.modules.values()) if is_module_in(each, folder)})


def is_module_in(value: object, folder: Path) -> bool:
    if type(value) is not ModuleType or value.__name__ == "__main__":
        return False
    return isinstance(file := vars(value).get("__file__"), str) and _is_own(file, folder)


@functools.cache
def _resolved(file: str) -> Path:
    """A process has a thousand modules, and the editor looks through them at each Play."""
    return Path(file).resolve()


def _is_own(file: str, folder: Path) -> bool:
    path = _resolved(os.path.abspath(file))
    if path.suffix != ".py" or path.parts[: len(folder.parts)] != folder.parts:
        return False
    if any(path.is_relative_to(each) and not folder.is_relative_to(each) for each in _LIBRARIES):
        return False
    return _INSTALLED.isdisjoint(path.relative_to(folder).parts)


def run_again(old: dict[ModuleType, ModuleSource], new: list[ModuleSource], undo: Undo) -> None:
    """Each runs after those that it imports, as it would in a new process."""
    waiting = {source.module: source for source in new}
    for source in new:
        undo.keep(vars(source.module))
        undo.later(old[source.module].pin)
        source.pin()

    def run(module: object) -> None:
        if isinstance(module, ModuleType) and (source := waiting.pop(module, None)):
            source.run(old[module])

    with _after_each_import(run):
        for source in new:
            run(source.module)


@contextmanager
def _after_each_import(action: Any) -> Iterator[None]:
    plain = builtins.__import__

    def importing(
        name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> ModuleType:
        found = plain(name, globals, locals, fromlist, level)
        parts = (found.__name__ if fromlist else name).split(".")
        for count in range(len(parts)):
            action(sys.modules.get(".".join(parts[: count + 1])))
        for member in fromlist or ():
            action(sys.modules.get(f"{found.__name__}.{member}"))
        return found

    importlib.invalidate_caches()  # The edit may import a file that is new.
    builtins.__import__ = importing
    try:
        yield
    finally:
        builtins.__import__ = plain


@contextmanager
def without_bytecode() -> Iterator[None]:
    """Python would trust it over a file that is mended within the second, at the same size."""
    before, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        yield
    finally:
        sys.dont_write_bytecode = before


def read_all(modules: list[ModuleType]) -> dict[ModuleType, ModuleSource]:
    """Those that can be read as Python just now, pinned."""
    found = {}
    for module in modules:
        with suppress(OSError, SyntaxError, ValueError):
            found[module] = ModuleSource.read(module)
            found[module].pin()
    return found


def _assigned(module: CodeType) -> set[str]:
    return {
        each.argval
        for code in nested_code(module)
        for each in dis.get_instructions(code)
        if each.opname == "STORE_GLOBAL" or (each.opname == "STORE_NAME" and code is module)
    }
