"""Which system a task is, and where it was written."""

import inspect
from pathlib import Path
from typing import NamedTuple

from covey.schedule.entry import Condition, Entry

_PACKAGE = Path(__file__).parent.parent


class Origin(NamedTuple):
    name: str
    file: str
    """Empty if there is none."""
    line: int

    @property
    def is_engine(self) -> bool:
        path = Path(self.file)
        return path.is_relative_to(_PACKAGE) and not path.is_relative_to(_PACKAGE / "demos")


def origin_of(owner: Entry | Condition) -> Origin:
    assert owner.system is not None
    function = inspect.unwrap(owner.system.function)
    function = getattr(function, "func", function)  # of a partial
    code = getattr(function, "__code__", None) or getattr(function.__call__, "__code__", None)
    name = owner.name if isinstance(owner, Entry) else owner.system.name
    return Origin(name, code.co_filename, code.co_firstlineno) if code else Origin(name, "", 0)
