"""Importing a game afresh for each run, so that no global variable remembers an earlier one."""

import functools
import linecache
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from covey.reloading.sources import is_module_in
from covey.sweep.job import Job, path_of


class Importer:
    """Finds and loads the job's modules, from the text that the job holds."""

    def __init__(self, job: Job, roots: list[str]) -> None:
        self._sources = job.sources
        self._roots = [Path(root) for root in roots]
        self._files = {name: str(path_of(s.file, roots)) for name, s in job.sources.items()}
        self._packages = {name.partition(".")[0] for name in job.sources}
        sys.path[:0] = roots
        sys.path += [entry for entry in job.search_path if entry not in sys.path]
        sys.meta_path.insert(0, self)

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if name not in self._files or name in sys.builtin_module_names:
            return None
        file, loader = Path(self._files[name]), self
        inside = [str(file.parent)] if file.name == "__init__.py" else None
        return spec_from_file_location(name, file, loader=loader, submodule_search_locations=inside)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        file, text = self._files[module.__name__], self._sources[module.__name__].text
        exec(_compiled(text, file), vars(module))

    @contextmanager
    def afresh(self) -> Iterator[None]:
        """The game's modules that the block imports are forgotten after it. Libraries stay."""
        before = set(sys.modules)
        try:
            yield
        finally:
            for name in sys.modules.keys() - before:
                if self._is_of_game(name, sys.modules[name]):
                    module = sys.modules.pop(name)
                    if name in self._sources:
                        # A cache that keeps one of its classes would keep its `app` too.
                        vars(module).clear()

    def _is_of_game(self, name: str, module: Any) -> bool:
        if name.partition(".")[0] in self._packages:
            return True
        # One that is imported by a computed name, or a folder of such.
        places = getattr(getattr(module, "__spec__", None), "submodule_search_locations", None)
        is_folder = places is not None and getattr(module, "__file__", None) is None
        return any(
            (root / name.replace(".", "/")).is_dir() if is_folder else is_module_in(module, root)
            for root in self._roots
            if root.name not in ("site-packages", "dist-packages") and not name.startswith("covey.")
        )


@functools.cache
def _compiled(text: str, file: str) -> CodeType:
    # The compiler and tracebacks then see this text, whatever the file has by now.
    linecache.cache[file] = len(text), None, [f"{line}\n" for line in text.split("\n")], file
    return compile(text, file, "exec", dont_inherit=True)
