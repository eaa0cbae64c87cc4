"""What `set_enabled` has switched on and off."""

from collections.abc import Callable, Iterable
from typing import Any

from covey.ecs.epochs import Rewindable
from covey.ecs.program import numbered
from covey.ecs.system import name_of_system
from covey.schedule.entry import SystemEntry, key_of
from covey.schedule.options import SystemSet

_Settings = tuple[tuple[Any, bool], ...]


class Switches(Rewindable):
    """Which systems and sets are enabled.

    What the game's own frames have switched is saved state. What the set-up or a tool has switched
    is not.
    """

    def __init__(
        self, entries: Callable[[], Iterable[SystemEntry]], on_change: Callable[[], None]
    ) -> None:
        self._entries = entries
        self._on_change = on_change
        self._outside: _Settings = ()
        self._in_play: _Settings = ()  # These go before the others.

    def disabled(self) -> set[Any]:
        """The keys of the systems and sets that are off."""
        latest = {key_of(target): is_on for target, is_on in (*self._outside, *self._in_play)}
        return {key for key, is_on in latest.items() if not is_on}

    def put(self, target: Any, is_on: bool, *, is_in_play: bool) -> None:
        self._in_play = _without(self._in_play, target)
        if is_in_play:
            self._in_play += ((target, is_on),)
        else:
            self._outside = (*_without(self._outside, target), (target, is_on))
        self._on_change()

    def capture(self) -> _Settings:
        return self._in_play

    def rewind(self, captured: _Settings | None) -> None:
        if captured is not None and captured is not self._in_play:
            self._in_play = captured
            self._on_change()

    def to_save(self) -> dict[str, bool]:
        named = self._targets().items() if self._in_play else ()
        latest = {key_of(target): is_on for target, is_on in self._in_play}
        return {name: latest[key_of(each)] for name, each in named if key_of(each) in latest}

    def from_save(self, state: Any) -> None:
        targets = self._targets() if state else {}
        self.rewind(tuple((targets[n], bool(on)) for n, on in state.items() if n in targets))

    def _targets(self) -> dict[str, Any]:
        """All that can be switched, by names that are the same in each run."""
        known_as = (t for e in self._entries() for t in (e.added, e.cls, e.instance, *e.sets))
        targets = {key_of(each): each for each in known_as if each is not None}
        return numbered((_name_of(each), each) for each in targets.values())


def _without(settings: _Settings, target: Any) -> _Settings:
    return tuple(each for each in settings if key_of(each[0]) != key_of(target))


def _name_of(target: Any) -> str:
    return repr(target) if isinstance(target, SystemSet) else name_of_system(target)
