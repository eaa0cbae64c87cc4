"""Finding a game's files without running it: what it imports, and the data that it names."""

import ast
import fnmatch
import glob
import hashlib
import importlib.util
import inspect
import os
import re
import sys
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path

from covey.assets.text_files import searchable_text
from covey.plugin import describe_value
from covey.sweep.job import GameSource, Reference, path_of
from covey.sweep.results import SweepError

_INSTALLED = {"site-packages", "dist-packages"}
_NAMING_OTHERS = {".json", ".gltf", ".tmx", ".tmj", ".tsx", ".tsj", ".tx", ".tj", ".toml", ".yaml"}


class Inventory:
    def __init__(self, leave_out: Path | None) -> None:
        self.roots: list[str] = []
        self.sources: dict[str, GameSource] = {}
        self.digests: dict[str, str] = {}
        self._meanings: dict[str, str] = {}
        """By file, a digest of what in it can change a result."""
        self._packages: set[str] = set()
        self._words = {"assets"}
        self._patterns: set[str] = set()
        self._leave_out = leave_out

    def fingerprint(self) -> list[tuple[str, str]]:
        return sorted(self._meanings.items())

    def add_file(self, path: Path) -> str:
        """Returns the name of its module."""
        path = path.resolve()
        for name, source in self.sources.items():
            if path_of(source.file, self.roots) == path:
                return name
        name = path.stem
        if "." in name or name in (*sys.stdlib_module_names, *self.sources, "covey", "numpy"):
            name = f"__game{len(self.sources) or ''}__"
        self._add_source(name, self._add_root(path.parent), path)
        return name

    def add_function(self, function: object, role: str) -> Reference:
        inner = inspect.unwrap(function) if callable(function) else None
        if not inspect.isfunction(inner) or inner.__globals__.get(inner.__name__) is not function:
            raise SweepError(
                f"{role} must be a function from the top level of a file, so that other "
                f"processes can import it, and {describe_value(function)} is not. "
                "Write it with `def`."
            )
        path, spec = Path(inner.__code__.co_filename), inner.__globals__.get("__spec__")
        if not path.is_file():
            raise SweepError(
                f"{inner.__name__} was defined in a notebook or at the prompt, where other "
                "processes cannot import it. Put the game in a file (in a notebook, start the "
                'cell with `%%writefile game.py`), and call sweep("game.py").'
            )
        if spec is None or not spec.parent:
            return Reference(self.add_file(path), inner.__name__)
        if (package := spec.name.partition(".")[0]) != "covey":
            self._packages.add(package)
            self._add_root(path.resolve().parents[spec.parent.count(".") + 1])
            self._add_module(spec.name)
        return Reference(spec.name, inner.__name__)

    def add_data(self, texts: Iterable[str], include: Iterable[Path]) -> None:
        """Add what the code names, or one of the texts, or a file that is added in this way."""
        for text in texts:
            self._note(text)
        for path in include:
            path = path.resolve()
            inside = [n for n, root in enumerate(self.roots) if path.is_relative_to(root)]
            if not inside or not path.exists():
                raise SweepError(f"Cannot include {path}: it is not in the game's folder.")
            self._add_data(inside[0], path)
        entries = {(n, each) for n, folder in self._folders() for each in _entries(folder)}
        while named := {entry for entry in entries if self._is_named(entry[1].name)}:
            entries -= named
            for root, path in named:
                self._add_data(root, path)

    def _add_root(self, folder: Path) -> int:
        if str(folder) not in self.roots:
            self.roots.append(str(folder))
        return self.roots.index(str(folder))

    def _add_module(self, name: str) -> None:
        parts = name.split(".")
        if parts[0] == "covey" or not all(map(str.isidentifier, parts)):
            return
        for number, root in enumerate(map(Path, self.roots)):
            if root.name in _INSTALLED and parts[0] not in self._packages:
                continue
            for count in range(1, len(parts) + 1):
                base, module = root.joinpath(*parts[:count]), ".".join(parts[:count])
                for path in (base / "__init__.py", base.with_suffix(".py")):
                    if module not in self.sources and _is_spelt_so(path):
                        self._add_source(module, number, path)

    def _add_source(self, module: str, root: int, path: Path) -> None:
        data, file = _read(path), self._file(root, path)
        try:
            text = importlib.util.decode_source(data)
        except (SyntaxError, UnicodeError):
            raise SweepError(f"{path} is not Python's text. Save it as UTF-8.") from None
        self.sources[module] = GameSource(file, text)
        self.digests[file] = self._meanings[file] = digest_of(data)
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(text)
        except (SyntaxError, ValueError):
            return  # The worker reports it, if it is ever imported.
        tree.body = [each for each in tree.body if not _is_only_for_main(each)]
        self._meanings[file] = digest_of(ast.dump(tree).encode())
        package = module.split(".")[: None if path.name == "__init__.py" else -1]
        for node in ast.walk(tree):
            for name in _imported_by(node, package):
                self._add_module(name)
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                self._note(node.value)
            elif isinstance(node, ast.JoinedStr):
                self._patterns.update(_patterns_of(node))

    def _note(self, text: str) -> None:
        self._words.update(re.split(r"[/\\#]", text.casefold()))
        if re.fullmatch(r"[^*]*\*[^*]*\.\w+", text):
            self._patterns.add(text.casefold())
        self._add_module(text)  # It may be meant for import_module.

    def _is_named(self, name: str) -> bool:
        name = name.casefold()
        return name in self._words or any(fnmatch.fnmatchcase(name, p) for p in self._patterns)

    def _folders(self) -> set[tuple[int, Path]]:
        files = [source.file for source in self.sources.values()]
        return {(int(file.partition("/")[0]), path_of(file, self.roots).parent) for file in files}

    def _add_data(self, root: int, path: Path) -> None:
        if path.is_dir():
            for entry in _entries(path):
                if not (entry.is_symlink() and path.resolve().is_relative_to(entry.resolve())):
                    self._add_data(root, entry)
        elif path.is_file() and path.resolve() != self._leave_out:
            file = self._file(root, path)
            if file not in self.digests:
                data = _read(path)
                self.digests[file] = self._meanings[file] = digest_of(data)
                if path.suffix.lower() in _NAMING_OTHERS:
                    text = searchable_text(data).casefold()
                    self._words.update(re.split(r"[\"'/\\#\n]", text))

    def _file(self, root: int, path: Path) -> str:
        return f"{root}/{path.relative_to(self.roots[root]).as_posix()}"


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise SweepError(f"Cannot read {path}: {error.strerror}.") from None


def _is_spelt_so(path: Path) -> bool:
    """Python minds the case of a module's name, also where the file system does not."""
    return os.path.isfile(path) and path.name in os.listdir(path.parent)


def _entries(folder: Path) -> list[Path]:
    shown = (each for each in folder.iterdir() if not each.name.startswith((".", "__pycache__")))
    return [each for each in shown if not os.path.exists(each / "pyvenv.cfg")]


def _is_only_for_main(node: ast.stmt) -> bool:
    is_bare_if = isinstance(node, ast.If) and not node.orelse
    return is_bare_if and ast.unparse(node).startswith("if __name__ == '__main__':")


def _imported_by(node: ast.AST, package: list[str]) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        base = package[: len(package) + 1 - node.level] if node.level else []
        base += [node.module] if node.module else []
        yield ".".join(base)
        yield from (".".join([*base, alias.name]) for alias in node.names)


def _patterns_of(node: ast.JoinedStr) -> list[str]:
    """f"level{number}.json" stands for every file that it could name."""
    parts = [glob.escape(str(p.value)) if isinstance(p, ast.Constant) else "*" for p in node.values]
    pieces = re.split(r"[/\\]", "".join(parts).casefold())
    return [piece for piece in pieces if re.search(r"\*.*\.\w+$|^\w{3,}.*\*$", piece)]
