"""The operations of sets. Each adds keys and grows when CPython's does, since the order shows."""

import operator
from typing import Any

from covey.jit.compiler.prelude import wrapping
from covey.jit.compiler.prelude.intrinsics import new


def _make_room(items: Any, more: int) -> None:
    if (items._member("Table.fill") + more) * 5 >= items._member("Table.mask") * 3:
        items._resize((len(items) + more) * 2)


def update(items: Any, source: Any) -> Any:
    if not items._is_ordered():
        if isinstance(source, set | frozenset) and not source._is_ordered() and source:
            _make_room(items, len(source))
            mask = source._member("Table.mask")
            is_clean = source._member("Table.fill") == len(source)
            if (
                is_clean
                and items._member("Table.fill") == 0
                and items._member("Table.mask") == mask
            ):
                for position in range(mask + 1):
                    if not source._is_hole(position):
                        items._put(position, source._key(position))
                return items
        elif type(source) is dict:
            _make_room(items, len(source))
    for key in source:
        items._add(key)
    return items


def collected(cls: Any, iterable: Any = (), /) -> Any:
    return update(new(cls, 0), iterable)


def _local(items: Any) -> Any:
    """A set that is in a field takes part as a new one of its keys."""
    if isinstance(items, set | frozenset) and items._is_ordered():
        return collected(type(items), items)
    return items


def clear(items: Any) -> None:
    for position in range(items._member("List.length")):
        if not items._is_hole(position):
            items._remove(position)
    items._resize(0)


def union(first: Any, second: Any) -> Any:
    return update(collected(type(first), _local(first)), _local(second))


def intersection(first: Any, second: Any) -> Any:
    result, own, other = new(type(first), 0), _local(first), _local(second)
    if isinstance(other, set | frozenset):
        if type(own) is type(other) and own is other:
            return update(result, own)
        if len(other) > len(own):
            return _add_common(result, own, other)
    return _add_common(result, other, own)


def _add_common(result: Any, source: Any, other: Any) -> Any:
    for key in source:
        if key in other:
            result._add(key)
    return result


def difference(first: Any, second: Any) -> Any:
    own, other = _local(first), _local(second)
    result = new(type(first), 0)
    if (isinstance(other, set | frozenset) or type(other) is dict) and len(own) >> 2 <= len(other):
        for key in own:
            if key not in other:
                result._add(key)
        return result
    return remove_all(update(result, own), other)


def remove_all(items: Any, other: Any) -> Any:
    if type(items) is type(other) and items is other:
        items.clear()
        return items
    for key in other:
        if (position := items._find(key)) >= 0:
            items._remove(position)
    removed = items._member("Table.fill") - len(items)
    if not items._is_ordered() and removed > items._member("Table.mask") // 4:
        items._grow()
    return items


def toggle_all(items: Any, other: Any) -> Any:
    if type(items) is type(other) and items is other:
        items.clear()
        return items
    if isinstance(other, set | frozenset) or type(other) is dict:
        return _toggle_each(items, other)
    return _toggle_each(items, dict.fromkeys(other) if items._is_ordered() else set(other))


def _toggle_each(items: Any, keys: Any) -> Any:
    for key in keys:
        if (position := items._find(key)) >= 0:
            items._remove(position)
        else:
            items._add(key)
    return items


def symmetric_difference(first: Any, second: Any) -> Any:
    return toggle_all(collected(type(first), _local(second)), _local(first))


def keep_common(items: Any, other: Any) -> None:
    common = intersection(items, other)
    if items._is_ordered():
        remove_all(items, [key for key in items if key not in common])
        return
    clear(items)
    items._resize(common._member("Table.mask"))
    for position in range(common._member("List.length")):
        if not common._is_hole(position):
            items._put(position, common._key(position))


def is_within(first: Any, second: Any) -> bool:
    return len(first) <= len(second) and all(key in second for key in first)


def _view_union(first: Any, second: Any) -> Any:
    return update(_set_of_view(first), second)


def _view_difference(first: Any, second: Any) -> Any:
    return remove_all(_set_of_view(first), second)


def _view_toggled(first: Any, second: Any) -> Any:
    return toggle_all(_set_of_view(first), second)


def _set_of_view(view: Any) -> Any:
    return set(view._dict()) if type(view) is _KEYS and type(view._dict()) is dict else set(view)


def _view_intersection(first: Any, second: Any) -> Any:
    if type(first) is not _KEYS and type(first) is not _ITEMS:
        return _view_intersection(second, first)
    if type(second) is set and len(first) <= len(second):
        return second.intersection(first)
    if (type(second) is _KEYS or type(second) is _ITEMS) and len(second) > len(first):
        return _add_common(set(), first, second)
    return _add_common(set(), second, first)


@wrapping
def hashed(items: Any) -> int:
    """That of a frozenset."""
    mixed = (len(items) + 1) * 1927868237
    for key in items:
        number = hash(key)
        mixed ^= (number ^ 89869747 ^ number << 16) * 3644798167
    mixed ^= (mixed >> 11 & 2**53 - 1) ^ (mixed >> 25 & 2**39 - 1)
    mixed = mixed * 69069 + 907133923
    return 590923713 if mixed == -1 else mixed


def shown(items: Any) -> str:
    inside = ", ".join([repr(key) for key in items])
    if isinstance(items, frozenset):
        return f"frozenset({{{inside}}})" if items else "frozenset()"
    return f"{{{inside}}}" if items else "set()"


class Methods:
    symmetric_difference = symmetric_difference

    def discard(self: Any, key: Any, /) -> None:
        if (position := self._find(key)) >= 0:
            self._remove(position)

    def remove(self: Any, key: Any, /) -> None:
        if (position := self._find(key)) < 0:
            raise KeyError(key)
        self._remove(position)

    def pop(self: Any) -> Any:
        if not self:
            raise KeyError("pop from an empty set")
        if self._is_ordered():
            position = self._last()
        else:
            mask = self._member("Table.mask")
            position = self._member("Table.finger") & mask
            while self._is_hole(position):
                position = (position + 1) & mask
            self._set_member("Table.finger", position + 1)
        key = self._key(position)
        self._remove(position)
        return key

    def copy(self: Any) -> Any:
        return self if type(self) is frozenset else collected(set, self)

    def update(self: Any, *others: Any) -> None:
        for other in others:
            update(self, other)

    def union(self: Any, *others: Any) -> Any:
        result = collected(type(self), _local(self))
        for other in others:
            update(result, _local(other))
        return result

    def intersection(self: Any, *others: Any) -> Any:
        result = self if others else self.copy()
        for other in others:
            result = intersection(result, other)
        return result

    def difference(self: Any, first: Any = (), /, *others: Any) -> Any:
        result = difference(self, first)
        for other in others:
            remove_all(result, other)
        return result

    def intersection_update(self: Any, other: Any, /) -> None:
        keep_common(self, other)

    def difference_update(self: Any, *others: Any) -> None:
        for other in others:
            remove_all(self, other)

    def symmetric_difference_update(self: Any, other: Any, /) -> None:
        toggle_all(self, other)

    def isdisjoint(self: Any, other: Any, /) -> bool:
        return not any(key in self for key in other)

    def issubset(self: Any, other: Any, /) -> bool:
        return is_within(self, other if isinstance(other, set | frozenset) else set(other))

    def issuperset(self: Any, other: Any, /) -> bool:
        return all(key in self for key in other)


def _are_equal(first: Any, second: Any) -> bool:
    return len(first) == len(second) and is_within(first, second)


def _differ(first: Any, second: Any) -> bool:
    return not _are_equal(first, second)


def _is_less(first: Any, second: Any) -> bool:
    return len(first) < len(second) and is_within(first, second)


def _is_more(first: Any, second: Any) -> bool:
    return _is_less(second, first)


def _includes(first: Any, second: Any) -> bool:
    return is_within(second, first)


_KEYS: Any = type({}.keys())
_ITEMS: Any = type({}.items())
_SIGNS = (operator.or_, operator.and_, operator.sub, operator.xor)
OPERATORS = dict(zip(_SIGNS, (union, intersection, difference, symmetric_difference), strict=True))
IN_PLACE = dict(zip(_SIGNS, (update, keep_common, remove_all, toggle_all), strict=True))
OF_VIEWS = dict(
    zip(_SIGNS, (_view_union, _view_intersection, _view_difference, _view_toggled), strict=True)
)
COMPARISONS = {
    operator.eq: _are_equal,
    operator.ne: _differ,
    operator.le: is_within,
    operator.lt: _is_less,
    operator.ge: _includes,
    operator.gt: _is_more,
}
