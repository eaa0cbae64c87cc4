"""The operations of lists, deques and tuples that take a loop."""

from collections import deque
from typing import Any

from covey.jit.compiler.prelude import sorting
from covey.jit.compiler.prelude.intrinsics import is_same_item, is_sequence, new


def fill(items: Any, source: Any) -> Any:
    for each in source:
        items._append(each)
    return items


def _fill_left(items: Any, source: Any) -> None:
    for each in source:
        items.appendleft(each)


def collected(cls: Any, source: Any) -> Any:
    return fill(new(cls, len(source) if is_sequence(source) else 4), source)


def new_list(iterable: Any = (), /) -> Any:
    return collected(list, iterable)


def new_deque(iterable: Any = (), maxlen: Any = None) -> Any:
    items = new(deque, 8)
    if maxlen is not None:
        if maxlen < 0:
            raise ValueError("maxlen must be non-negative")
        items._set_limit(maxlen)
    return fill(items, iterable)


def sliced(items: Any, bounds: Any) -> Any:
    positions = bounds._within(len(items))
    result = items._new(len(positions))
    for position in positions:
        result._append(items._get(position))
    return result


def assign_slice(items: Any, bounds: Any, source: Any) -> None:
    given, positions = list(source), bounds._within(len(items))
    if positions.step != 1:
        if len(given) != len(positions):
            raise ValueError(
                f"attempt to assign sequence of size {len(given)} "
                f"to extended slice of size {len(positions)}"
            )
        for position, item in zip(positions, given):  # noqa: B905
            items._set(position, item)
        return
    if not given and not positions:
        return
    start, length = positions.start, len(items)
    fill(items, given)
    _rotate(items, start, length, len(items))
    items._cut(start + len(given), start + len(given) + len(positions))


def delete_slice(items: Any, bounds: Any) -> None:
    positions = bounds._within(len(items))
    if not positions:
        return
    if positions.step == 1:
        items._cut(positions.start, positions.start + len(positions))
        return
    kept = 0
    for position in range(len(items)):
        if position not in positions:
            items._swap(kept, position)
            kept += 1
    items._cut(kept, len(items))


def _reverse(items: Any, start: int, stop: int) -> None:
    for step in range((stop - start) // 2):
        items._swap(start + step, stop - 1 - step)


def _rotate(items: Any, start: int, middle: int, stop: int) -> None:
    """Bring those from `middle` on to the front."""
    _reverse(items, start, middle)
    _reverse(items, middle, stop)
    _reverse(items, start, stop)


def _empty_like(items: Any, capacity: int) -> Any:
    result = items._new(capacity)
    if isinstance(items, deque) and (limit := items.maxlen) is not None:
        result._set_limit(limit)
    return result


def joined(model: Any, first: Any, second: Any) -> Any:
    return fill(fill(_empty_like(model, len(first) + len(second)), first), second)


def repeated(items: Any, times: int) -> Any:
    result = _empty_like(items, len(items) * max(times, 0))
    for _ in range(times if items else 0):
        fill(result, items)
    return result


def repeat(items: Any, times: int) -> None:
    if times <= 0:
        items.clear()
    else:
        fill(items, list(items) * (times - 1))


def are_equal(first: Any, second: Any, answer: bool) -> bool:
    if len(first) != len(second):
        return not answer
    for one, other in zip(first, second):  # noqa: B905
        if not is_same_item(one, other):
            return not answer
    return answer


def compared(first: Any, second: Any, operator: Any) -> Any:
    for one, other in zip(first, second):  # noqa: B905
        if not is_same_item(one, other):
            return operator(one, other)
    return operator(len(first), len(second))


def shown(items: Any) -> str:
    inside = ", ".join([repr(each) for each in items])
    if isinstance(items, tuple):
        return f"({inside},)" if len(items) == 1 else f"({inside})"
    if isinstance(items, deque):
        limit = "" if items.maxlen is None else f", maxlen={items.maxlen}"
        return f"deque([{inside}]{limit})"
    return f"[{inside}]"


class Methods:
    sort = sorting.sort

    def extend(self: Any, iterable: Any, /) -> None:
        if type(iterable) is type(self) and iterable is self:
            fill(self, list(iterable))
        else:
            fill(self, iterable)

    def extendleft(self: Any, iterable: Any, /) -> None:
        if type(iterable) is type(self) and iterable is self:
            _fill_left(self, list(iterable))
        else:
            _fill_left(self, iterable)

    def copy(self: Any) -> Any:
        return fill(_empty_like(self, len(self)), self)

    def remove(self: Any, value: Any, /) -> None:
        for position, each in enumerate(self):
            if is_same_item(each, value):
                del self[position]
                return
        if isinstance(self, deque):
            raise ValueError(f"{value!r} is not in deque")
        raise ValueError("list.remove(x): x not in list")

    def reverse(self: Any) -> None:
        _reverse(self, 0, len(self))

    def rotate(self: Any, n: int = 1, /) -> None:
        if len(self) > 1:
            if middle := -n % len(self):
                _rotate(self, 0, middle, len(self))
            self._cut(0, 0)  # A loop over it has to notice.
