"""The operations of dicts that take more than one step."""

import operator
from collections import Counter, OrderedDict, defaultdict
from typing import Any

from covey.jit.compiler.prelude.intrinsics import beyond_reach, is_same_item, new

_ABSENT = ...


def fill(table: Any, source: Any) -> Any:
    if isinstance(source, dict):
        for key, value in source.items():
            table[key] = value
    else:
        for key, value in source:
            table[key] = value
    return table


def add_all(table: Any, source: Any) -> None:
    for key in source:
        table._add(key)


def from_keys(cls: Any, iterable: Any, value: Any = None, /) -> Any:
    table = new(cls, 4)
    for key in iterable:
        table[key] = value
    return table


def merged(model: Any, first: Any, second: Any) -> Any:
    table = model._new() if isinstance(model, defaultdict | OrderedDict) else {}
    return fill(fill(table, first), second)


def are_equal(first: Any, second: Any, answer: bool) -> bool:
    if len(first) != len(second):
        return not answer
    for key, value in first.items():
        position = second._find(key)
        if position < 0 or not is_same_item(value, second._value(position)):
            return not answer
    if isinstance(first, OrderedDict) and isinstance(second, OrderedDict):
        return (list(first) == list(second)) == answer
    return answer


def shown(table: Any, factory: Any) -> str:
    items = table.most_common() if isinstance(table, Counter) else table.items()
    inside = ", ".join([f"{key!r}: {value!r}" for key, value in items])
    if isinstance(table, Counter):
        return f"Counter({{{inside}}})" if table else "Counter()"
    if isinstance(table, defaultdict):
        return f"defaultdict({factory!r}, {{{inside}}})"
    return f"{{{inside}}}"


def shown_view(view: Any, name: str) -> str:
    return f"dict_{name}({list(view)})"


def backwards(table: Any) -> Any:
    return _backwards(table, len(table), table._member("List.version"))


def _backwards(table: Any, size: int, version: int) -> Any:
    position = table._member("List.length")
    while True:
        if len(table) != size:
            raise RuntimeError("dictionary changed size during iteration")
        if table._member("List.version") != version:
            beyond_reach("The keys of a dictionary changed during a loop over it.")
        position -= 1
        if position < 0:
            return
        if not table._is_hole(position):
            yield table._key(position), table._value(position)


def reversed_keys(table: Any) -> Any:
    return (key for key, _ in backwards(table))


def reversed_values(table: Any) -> Any:
    return (value for _, value in backwards(table))


class Methods:
    def get(self: Any, key: Any, default: Any = None, /) -> Any:
        position = self._find(key)
        return default if position < 0 else self._value(position)

    def setdefault(self: Any, key: Any, default: Any = None, /) -> Any:
        if (position := self._find(key)) < 0:
            self[key] = default
            position = self._last()
        return self._value(position)

    def pop(self: Any, key: Any, default: Any = _ABSENT, /) -> Any:
        if (position := self._find(key)) < 0:
            if default is _ABSENT:
                raise KeyError(key)
            return default
        value = self._value(position)
        self._remove(position)
        return value

    def popitem(self: Any) -> Any:
        if not self:
            raise KeyError("popitem(): dictionary is empty")
        position = self._last()
        item = self._key(position), self._value(position)
        self._remove(position)
        return item

    def copy(self: Any) -> Any:
        return fill(self._new(), self)


class OrderedMethods(Methods):
    def popitem(self: Any, last: bool = True) -> Any:
        if not self:
            raise KeyError("dictionary is empty")
        key = self._key(self._last()) if last else next(each for each in self)
        return key, self.pop(key)

    def move_to_end(self: Any, key: Any, last: bool = True) -> None:
        if (position := self._find(key)) < 0:
            raise KeyError(key)
        key = self._key(position)
        self[key] = self.pop(key)
        for other in () if last else list(self)[:-1]:
            self[other] = self.pop(other)


def _count(counts: Any, source: Any, sign: int) -> None:
    if isinstance(source, dict):
        for key, count in source.items():
            counts[key] += count if sign > 0 else -count
    elif source is not None:
        for key in source:
            counts[key] += sign


def add_counts(counts: Any, source: Any) -> None:
    if isinstance(source, dict) and not counts:
        fill(counts, source)
    else:
        _count(counts, source, 1)


class CounterMethods(Methods):
    def subtract(self: Any, iterable: Any = None, /) -> None:
        _count(self, iterable, -1)

    def total(self: Any) -> Any:
        return sum(self.values())

    def most_common(self: Any, n: Any = None) -> Any:
        items = sorted(self.items(), key=lambda item: item[1], reverse=True)
        return items if n is None else items[: max(n, 0)]

    def elements(self: Any) -> Any:
        for key, count in self.items():
            for _ in range(count):
                yield key


def _combined(first: Any, second: Any, how: Any) -> Any:
    if how is operator.or_:
        return second if first < second else first
    if how is operator.and_:
        return first if first < second else second
    return how(first, second)


def combine_counts(first: Any, second: Any, how: Any) -> Any:
    result: Any = Counter()
    for key, count in first.items():
        if (combined := _combined(count, second[key], how)) > 0:
            result[key] = combined
    for key, count in second.items():
        if key not in first and (combined := _combined(0, count, how)) > 0:
            result[key] = combined
    return result


def check_keywords(function: str, given: Any, wanted: Any) -> None:
    for key in given:
        if key not in wanted:
            raise TypeError(f"{function}() got an unexpected or repeated keyword argument {key!r}")


def with_keywords(named: Any, given: Any) -> Any:
    for key, value in given.items():
        if key in named:
            raise TypeError(f"got multiple values for keyword argument {key!r}")
        named[key] = value
    return named


def change_counts(counts: Any, other: Any, how: Any) -> None:
    if how is operator.and_:
        for key, count in counts.items():
            if other[key] < count:
                counts[key] = other[key]
    else:
        for key, count in other.items():
            if how is not operator.or_ or count > counts[key]:
                counts[key] = _combined(counts[key], count, how)
    for key in [key for key, count in counts.items() if not count > 0]:
        del counts[key]


def positive_counts(counts: Any, sign: Any) -> Any:
    return Counter({key: sign(count) for key, count in counts.items() if sign(count) > 0})


def compare_counts(first: Any, second: Any, how: Any) -> bool:
    pairs = [(first[key], second[key]) for key in [*first, *second]]
    if how is operator.ne:
        return any(one != other for one, other in pairs)
    if how is operator.lt or how is operator.gt:
        return all(one == other or how(one, other) for one, other in pairs) and first != second
    return all(how(one, other) for one, other in pairs)
