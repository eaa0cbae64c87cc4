"""What the code gives a resource or a class system at first, and whether an edit changes that."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from covey.plugin.fields import Copier
from covey.reflect import Descriptor
from covey.reloading.fingerprints import fingerprint
from covey.tooling.values import Opaque, Record, is_engine, parts_of


class FirstValue:
    """It keeps a copy, which reloads bring up to date as they do the game's own objects."""

    def __init__(self, value: object) -> None:
        self._mark, self.copy = fingerprint(value), copy_of_data(value)

    def is_changed_in(self, live: object) -> bool:
        return fingerprint(live) != fingerprint(self.copy)

    def is_edited(self, new: "FirstValue", live: object, reshaped: Mapping[type, set[str]]) -> bool:
        """`reshaped` has the attributes that classes have gained or lost. That is no edit."""
        if new._mark == self._mark or new._mark == fingerprint(self.copy):
            return False
        if not self.is_changed_in(live):
            return True
        before, after = (_DataCopier(reshaped).whole(each.copy) for each in (self, new))
        return fingerprint(before) != fingerprint(after) and not _is_same_number(before, after)


FirstValues = dict[str, FirstValue]


def first_values_of(value: object) -> FirstValues:
    return {name: FirstValue(part) for name, part in parts_of(value).items()}


def copy_of_data(value: object) -> Any:
    return _DataCopier({}).whole(value)


class _DataCopier(Copier):
    """It shares whatever is more than data, and sets the `blanked` attributes to None."""

    def __init__(self, blanked: Mapping[type, set[str]]) -> None:
        super().__init__()
        self._blanked, self.on_failure = blanked, lambda *_: None

    def copy_of(self, value: Any, descriptor: Descriptor) -> Any:
        cls = type(value)
        is_engines = is_engine(cls.__module__) and not issubclass(cls, Record)
        if is_engines or isinstance(descriptor, Opaque) or hasattr(cls, "__del__"):
            return value
        twin = descriptor.copy(value, self)
        for name in self._blanked.get(cls, ()) if twin is not value else ():
            with suppress(AttributeError):  # The slot is gone.
                object.__setattr__(twin, name, None)
        return twin


def _is_same_number(first: object, second: object) -> bool:
    """Whether they differ only by their type of number, as 1 and 1.0 do."""
    if not (isinstance(first, float) and isinstance(second, float)):
        return isinstance(first, int | float) and first == second
    with np.errstate(over="ignore"):
        return float(np.float32(first)) == second or first == float(np.float32(second))
