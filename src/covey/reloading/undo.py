"""Changes to live objects that a failed reload takes back."""

from collections.abc import Callable, MutableMapping
from functools import partial
from typing import Any

_ABSENT = object()


class Undo:
    def __init__(self) -> None:
        self._steps: list[Callable[[], object]] = []

    def later(self, step: Callable[[], object]) -> None:
        self._steps.append(step)

    def set(self, target: Any, name: str, value: Any) -> None:
        """Also of a frozen object."""
        before = getattr(target, name)
        object.__setattr__(target, name, value)
        self.later(partial(object.__setattr__, target, name, before))

    def set_on_class(self, cls: type, name: str, value: Any = _ABSENT) -> None:
        """Without a value, it deletes. No metaclass has a say."""
        before = vars(cls).get(name, _ABSENT)
        _put(cls, name, value)
        self.later(partial(_put, cls, name, before))

    def keep(self, names: MutableMapping[Any, Any]) -> None:
        """The whole mapping, as it is now."""
        before = dict(names)

        def put_back() -> None:
            names.update(before)
            for name in names.keys() - before.keys():
                del names[name]

        self.later(put_back)

    def roll_back(self) -> None:
        while self._steps:
            self._steps.pop()()


def _put(cls: type, name: str, value: Any) -> None:
    if value is not _ABSENT:
        type.__setattr__(cls, name, value)
    elif name in vars(cls):
        type.__delattr__(cls, name)
