"""Running a notebook's cell again makes new classes and functions, and the old ones live on."""

import logging
import sys
from collections.abc import Iterable
from typing import Any

_log = logging.getLogger("covey")


def name_in_session(definition: Any) -> str | None:
    """The name of a class or function from the top level of a notebook or a REPL; or else None."""
    name = getattr(definition, "__qualname__", "<")
    is_in_main = getattr(definition, "__module__", None) == "__main__" and "<" not in name
    return name if is_in_main and not hasattr(sys.modules["__main__"], "__file__") else None


class Redefinitions:
    """Warns when one world meets two versions of a class, since no query matches both."""

    def __init__(self, *tables: dict[Any, Any]) -> None:
        """The keys of the tables are the classes that the world has met."""
        self._tables = tables
        self._count = 0
        self._examined: set[type] = set()
        self._names: set[str] = set()

    def check(self) -> None:
        if (count := sum(map(len, self._tables))) != self._count:
            self._count = count
            self._examine([cls for table in self._tables for cls in list(table)])

    def _examine(self, classes: Iterable[type]) -> None:
        for cls in classes:
            if cls not in self._examined and (name := name_in_session(cls)):
                self._examined.add(cls)
                if name in self._names:
                    _log.warning(
                        "%s has been defined again, and this world now has both classes. They do "
                        "not match each other. Run the cells that define your systems again, "
                        "and then those that make the App or the World.",
                        name,
                    )
                self._names.add(name)
