"""Whose a class or a function is: the engine's, a library's, or the game's."""

import functools
import os
import site
import sys
from typing import Any


def is_external(cls: type) -> bool:
    """Whether the class is marked `@external`, as no part of the game's state."""
    return getattr(cls, "__covey_external__", False)


def is_engine(module: object) -> bool:
    """Whether this is the name of one of Covey's modules. The demos are games."""
    return str(module).partition(".")[0] == "covey" and not str(module).startswith("covey.demos.")


def is_library(module: str) -> bool:
    """Whether this is the name of a module of Python's, or of a package that is installed."""
    if module.startswith("covey.") or module == "__main__":
        return False
    file = getattr(sys.modules.get(module), "__file__", None)
    if not isinstance(file, str):
        return module.partition(".")[0] in sys.stdlib_module_names
    return file.startswith(_installed_in())


def is_game(module: str) -> bool:
    return not (is_engine(module) or is_library(module))


@functools.cache
def _installed_in() -> tuple[str, ...]:
    folders = [os.path.dirname(os.__file__), *site.getsitepackages(), site.getusersitepackages()]
    return tuple(os.path.join(each, "") for each in folders if each != sys.prefix)


def module_in_files(namespace: dict[str, Any]) -> str:
    """A script has the same name whether it is run or imported."""
    name = str(namespace.get("__name__"))
    if name not in ("__main__", "__mp_main__"):
        return name
    stem = os.path.splitext(os.path.basename(namespace.get("__file__") or name))[0]
    return str(getattr(namespace.get("__spec__"), "name", stem))
