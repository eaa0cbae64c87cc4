"""Classes whose statement has left its file: it has moved, has been renamed, or is gone."""

import sys
from collections.abc import Iterable, Iterator
from typing import Any

from covey import World
from covey.plugin import resource_types
from covey.reloading.sources import ModuleSource
from covey.tooling.fields import is_record_type
from covey.tooling.systems import nested_code
from covey.tooling.world import filled_parts


class Departures:
    """Make it before the files run. `earlier` is what the last reload has left `unclaimed`."""

    def __init__(
        self, old: Iterable[ModuleSource], new: list[ModuleSource], earlier: list[type]
    ) -> None:
        self.earlier, stated = earlier, _statements(new)
        self._used = {
            source.module.__name__: {n for code in nested_code(source.code) for n in code.co_names}
            for source in new
        }
        left = [(place, named(*place)) for place in sorted(_statements(old) - stated)]
        gone = [cls for place, cls in left if isinstance(cls, type) and _place(cls) == place]
        self.unclaimed = [cls for cls in dict.fromkeys(gone + earlier) if _place(cls) not in stated]
        self._just_gone = [cls for cls in gone if cls.__module__ in self._used]

    def claim(self, twin: type, is_new: bool) -> type | None:
        """The class that this statement goes on with, though that was stated elsewhere.

        One that is not new may be a copy, whose file was saved before that of the original.
        """
        for old in self.unclaimed:
            if _identity(old) != _identity(twin):
                continue
            is_still_used = old.__name__ in self._used.get(old.__module__, ())
            if is_new or is_still_used or is_record_type(old):
                self.unclaimed.remove(old)
                return old
        return None

    def notes(self, world: World) -> Iterator[str]:
        """On the values that no code can reach any more."""
        for cls in self._just_gone:
            if cls in self.unclaimed and is_record_type(cls) and _is_held(cls, world):
                yield (
                    f"{cls.__name__} is gone from the code, but the world still has it. If it was "
                    f'renamed, write name="{_identity(cls)[1]}" in its class line.'
                )


def named(module: str, qualified_name: str) -> Any:
    found: Any = sys.modules.get(module)
    for name in qualified_name.split("."):
        found = getattr(found, name, None)
    return found


def _statements(sources: Iterable[ModuleSource]) -> set[tuple[str, str]]:
    return {(s.module.__name__, code.co_qualname) for s in sources for code in nested_code(s.code)}


def _place(cls: type) -> tuple[str, str]:
    return cls.__module__, cls.__qualname__


def _identity(cls: Any) -> tuple[object, str]:
    """A record goes by its name in files, as in a save."""
    if is_record_type(cls):
        return cls.__schema__.options.role, cls.__schema__.options.name
    return type(cls), cls.__qualname__


def _is_held(cls: type, world: World) -> bool:
    return bool(filled_parts(world, cls)) or cls in resource_types(world)
