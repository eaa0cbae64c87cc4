"""Which system a task is, and where it was written."""

import inspect
from pathlib import Path
from typing import Any, NamedTuple

from covey.tooling.schedules import Condition, SystemEntry

_PACKAGE = Path(__file__).parent.parent


class SystemOrigin(NamedTuple):
    name: str
    file: str = ""
    line: int = 0

    @property
    def is_engine(self) -> bool:
        path = Path(self.file)
        return path.is_relative_to(_PACKAGE) and not path.is_relative_to(_PACKAGE / "demos")


def origin_of(owner: SystemEntry | Condition) -> SystemOrigin:
    name = owner.name if isinstance(owner, SystemEntry) else owner.system.name
    return (
        SystemOrigin(name)
        if owner.system is None
        else origin_of_function(name, owner.system.function)
    )


def origin_of_function(name: str, function: Any) -> SystemOrigin:
    function = inspect.unwrap(getattr(function, "func", function))  # A partial has `func`.
    code = getattr(function, "__code__", None) or getattr(function.__call__, "__code__", None)
    return SystemOrigin(name, code.co_filename, code.co_firstlineno) if code else SystemOrigin(name)
