"""Sorting, heaps and bisection. A stable sort has one result, whatever its steps are."""

from typing import Any

from covey.jit.compiler.prelude import wrapping
from covey.jit.compiler.prelude.intrinsics import check_order

_RUN = 8  # So few are sorted by insertion.


@wrapping
def _in_order(items: Any, key: Any, reverse: Any) -> Any:
    """Each item's key and position, sorted."""
    pairs = [(each if key is None else key(each), at) for at, each in enumerate(items)]
    count = len(pairs)
    if count < 2:
        return pairs
    for pair in pairs:
        check_order(pair[0])
    if reverse:
        pairs.reverse()
    source: Any = pairs
    for at in range(1, count):
        while at % _RUN and source._get(at)[0] < source._get(at - 1)[0]:
            source._swap(at, at - 1)
            at -= 1
    if count > _RUN:
        _merge_runs(source)
    if reverse:
        pairs.reverse()
    return pairs


@wrapping
def _merge_runs(pairs: Any) -> None:
    count, width, spare = len(pairs), _RUN, pairs[:]
    while width < count:
        for start in range(0, count - width, 2 * width):
            right, stop = start + width, min(start + 2 * width, count)
            if not pairs._get(right)[0] < pairs._get(right - 1)[0]:
                continue
            for at in range(width):
                spare._set(at, pairs._get(start + at))
            left, place = 0, start
            while left < width:
                if right < stop and pairs._get(right)[0] < spare._get(left)[0]:
                    pairs._set(place, pairs._get(right))
                    right += 1
                else:
                    pairs._set(place, spare._get(left))
                    left += 1
                place += 1
        width *= 2


def sort(items: Any, /, *, key: Any = None, reverse: Any = False) -> None:
    if items._may_be_seen_by(key):
        _sort_unseen(items, key, reverse)
        return
    count = len(items)
    sources: Any = [at for _, at in _in_order(items, key, reverse)]
    if len(items) != count:
        raise ValueError("list modified during sort")
    for start in range(count):
        place = start
        while (source := sources._get(place)) != start:
            items._swap(place, source)
            sources._set(place, place)
            place = source
        sources._set(place, place)


def _sort_unseen(items: Any, key: Any, reverse: Any) -> None:
    """To its key, a list that is being sorted is empty."""
    held = items[:]
    items.clear()
    try:
        held = in_order(held, key=key, reverse=reverse)
    finally:
        was_changed = len(items) > 0
        items.clear()
        items.extend(held)
    if was_changed:
        raise ValueError("list modified during sort")


def in_order(iterable: Any, /, *, key: Any = None, reverse: Any = False) -> Any:
    items: Any = list(iterable)
    return [items._get(at) for _, at in _in_order(items, key, reverse)]


def nsmallest(n: int, iterable: Any, key: Any = None) -> Any:
    return sorted(iterable, key=key)[:n] if n > 0 else []


def nlargest(n: int, iterable: Any, key: Any = None) -> Any:
    return sorted(iterable, key=key, reverse=True)[:n] if n > 0 else []


# A heap is a list that the user can look at, so these make the moves that `heapq` makes.


def _check_heap(heap: Any) -> None:
    if not isinstance(heap, list):
        raise TypeError("heap argument must be a list")


@wrapping
def _rise(heap: Any, top: int, at: int) -> None:
    item = heap._get(at)
    while at > top and item < heap._get(parent := (at - 1) >> 1):
        heap._swap(at, parent)
        at = parent


@wrapping
def _sink(heap: Any, top: int) -> None:
    """All the way down along the smaller children, and then back up to where it belongs."""
    at, count = top, len(heap)
    while (child := 2 * at + 1) < count:
        if child + 1 < count:
            child += not heap._get(child) < heap._get(child + 1)
        heap._swap(at, child)
        at = child
    _rise(heap, top, at)


def heappush(heap: Any, item: Any, /) -> None:
    _check_heap(heap)
    heap.append(item)
    _rise(heap, 0, len(heap) - 1)


def heappop(heap: Any, /) -> Any:
    _check_heap(heap)
    if not heap:
        raise IndexError("index out of range")
    heap._swap(0, len(heap) - 1)
    smallest = heap.pop()
    if heap:
        _sink(heap, 0)
    return smallest


def heapreplace(heap: Any, item: Any, /) -> Any:
    _check_heap(heap)
    if not heap:
        raise IndexError("index out of range")
    smallest, heap[0] = heap[0], item
    _sink(heap, 0)
    return smallest


def heappushpop(heap: Any, item: Any, /) -> Any:
    _check_heap(heap)
    return heapreplace(heap, item) if heap and heap[0] < item else item


def heapify(heap: Any, /) -> None:
    _check_heap(heap)
    for top in reversed(range(len(heap) // 2)):
        _sink(heap, top)


def _bisect(items: Any, x: Any, low: int, high: Any, key: Any, is_left: bool) -> int:
    if low < 0:
        raise ValueError("lo must be non-negative")
    high = len(items) if high is None or high == -1 else high
    while low < high:
        middle = (low + high) // 2
        item = items[middle] if key is None else key(items[middle])
        if item < x if is_left else not x < item:
            low = middle + 1
        else:
            high = middle
    return low


def bisect_left(a: Any, x: Any, lo: int = 0, hi: Any = None, *, key: Any = None) -> int:
    return _bisect(a, x, lo, hi, key, True)


def bisect_right(a: Any, x: Any, lo: int = 0, hi: Any = None, *, key: Any = None) -> int:
    return _bisect(a, x, lo, hi, key, False)


def insort_left(a: Any, x: Any, lo: int = 0, hi: Any = None, *, key: Any = None) -> None:
    a.insert(_bisect(a, x if key is None else key(x), lo, hi, key, True), x)


def insort_right(a: Any, x: Any, lo: int = 0, hi: Any = None, *, key: Any = None) -> None:
    a.insert(_bisect(a, x if key is None else key(x), lo, hi, key, False), x)
