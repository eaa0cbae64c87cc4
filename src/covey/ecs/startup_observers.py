"""The observers that `Startup` and the `start` of class systems subscribe."""

import itertools
from collections.abc import Callable

from covey.ecs.subscription import Subscription
from covey.ecs.system import SystemRunner


class StartupObservers:
    """The observers that each run of the program subscribes anew as it starts.

    The game's state includes only which of them it has closed.
    """

    def __init__(self) -> None:
        self.closed: frozenset[str] = frozenset()
        self._by_name: dict[str, Subscription] = {}
        self._parked: dict[str, SystemRunner] = {}  # those of the closed ones

    def add(self, subscription: Subscription, handler: str) -> None:
        names = (f"{handler}#{number}" for number in itertools.count(1))
        name = subscription._name = next(each for each in names if each not in self._by_name)
        self._by_name[name] = subscription
        self.closed -= {name}

    def close(self, name: str) -> None:
        """It goes by the name, since a restore may have brought back a holder of an earlier one."""
        if name in self._by_name:
            self.put_closed(self.closed | {name})

    def drop(self, is_gone: Callable[[Subscription], bool]) -> None:
        """End these for good."""
        for name in [name for name, each in self._by_name.items() if is_gone(each)]:
            self._by_name.pop(name)._end()
            self._parked.pop(name, None)
            self.closed -= {name}

    def put_closed(self, names: frozenset[str]) -> None:
        self.closed = names
        for name in self._parked.keys() - names:
            subscription = self._by_name[name]
            subscription._runner = self._parked.pop(name)
            subscription._observers.enlist(subscription)
        for name in names & self._by_name.keys():
            if (runner := self._by_name[name]._runner) is not None:
                self._parked[name] = runner
                self._by_name[name]._end()
