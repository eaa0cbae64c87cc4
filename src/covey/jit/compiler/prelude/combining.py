"""`itertools`. Where CPython checks or collects arguments at the call, a plain function does."""

import operator
from typing import Any

from covey.jit.compiler.prelude.intrinsics import go_round, is_same_item, next_of_each, one_of_each
from covey.jit.compiler.prelude.iterators import each_of

_ABSENT = ...


def chain(*iterables: Any) -> Any:
    for each in iterables:
        yield from each


def count(start: Any = 0, step: Any = 1) -> Any:
    if isinstance(start, bool) and type(step) is int and step == 1:
        start = int(start)
    while True:
        yield start
        start = start + step
        go_round()


def cycle(iterable: Any, /) -> Any:
    saved = []
    for item in iterable:
        saved.append(item)
        yield item
    while saved:
        yield from saved
        go_round()


def repeat(object: Any, times: Any = None) -> Any:
    while times is None or times > 0:
        yield object
        times = None if times is None else operator.index(times) - 1
        go_round()


def islice(iterable: Any, first: Any, stop: Any = _ABSENT, step: Any = None, /) -> Any:
    start, end = (0, first) if stop is _ABSENT else (first, stop)
    rule = "must be None or an integer: 0 <= x <= sys.maxsize."
    if end is not None and (isinstance(end, float) or end < 0):
        raise ValueError(f"Stop argument for islice() {rule}")
    if start is not None and (isinstance(start, float) or start < 0):
        raise ValueError(f"Indices for islice() {rule}")
    if step is not None and (isinstance(step, float) or step < 1):
        raise ValueError("Step for islice() must be a positive integer or None.")
    return _sliced(iterable, int(start or 0), 2**63 - 1 if end is None else int(end), step or 1)


def _sliced(items: Any, start: int, stop: int, step: int) -> Any:
    if max(start, stop) == 0:
        return
    skip = start
    for taken, item in enumerate(items, 1):
        if skip == 0:
            yield item
        skip = step - 1 if skip == 0 else skip - 1
        if taken >= max(start, stop):
            return


def pairwise(iterable: Any, /) -> Any:
    before: Any = _ABSENT
    for item in iterable:
        if before is not _ABSENT:
            yield before, item
        before = item


def takewhile(predicate: Any, iterable: Any, /) -> Any:
    for item in iterable:
        if not predicate(item):
            return
        yield item


def dropwhile(predicate: Any, iterable: Any, /) -> Any:
    is_dropping = True
    for item in iterable:
        is_dropping = is_dropping and bool(predicate(item))
        if not is_dropping:
            yield item


def filterfalse(function: Any, iterable: Any, /) -> Any:
    for item in iterable:
        if not (item if function is None else function(item)):
            yield item


def compress(data: Any, selectors: Any) -> Any:
    for item, is_chosen in zip(data, selectors):  # noqa: B905
        if is_chosen:
            yield item


def batched(iterable: Any, n: int) -> Any:
    if n < 1:
        raise ValueError("n must be at least one")
    return _batches(iterable, n)


def _batches(items: Any, size: int) -> Any:
    batch = []
    for item in items:
        batch.append(item)
        if len(batch) == size:
            yield tuple(batch)
            batch.clear()
    if batch:
        yield tuple(batch)


def next_or_fill(iterator: Any, fill: Any) -> Any:
    """And whether there was a next."""
    for item in iterator:
        return item, True
    return fill, False


def longest_rows(iterators: Any, fill: Any) -> Any:
    while True:
        row, has_item = next_of_each(iterators, fill)
        if not has_item:
            return
        yield row


def groupby(iterable: Any, key: Any = None) -> Any:
    """The groups share `ahead`, which has the item that was read but not given, with its key."""
    items, ahead, turn = each_of(iterable), [], [0]  # type: ignore[var-annotated]
    while _look_ahead(items, key, ahead):
        wanted = ahead[0][0]
        yield wanted, _group(items, key, ahead, wanted, turn, turn[0])
        turn[0] += 1
        while _look_ahead(items, key, ahead) and is_same_item(wanted, ahead[0][0]):
            ahead.clear()


def _look_ahead(items: Any, key: Any, ahead: Any) -> bool:
    if not ahead:
        for item in items:
            ahead.append((item if key is None else key(item), item))
            break
    return bool(ahead)


def _group(items: Any, key: Any, ahead: Any, wanted: Any, turn: Any, own_turn: int) -> Any:
    while turn[0] == own_turn and _look_ahead(items, key, ahead):
        if not is_same_item(wanted, ahead[0][0]):
            return
        yield ahead.pop()[1]


def reduce(function: Any, iterable: Any, initial: Any = _ABSENT, /) -> Any:
    for item in iterable:
        initial = item if initial is _ABSENT else function(initial, item)
    if initial is _ABSENT:
        raise TypeError("reduce() of empty iterable with no initial value")
    return initial


# The rest take `pools`, which has a list for each place in the tuples that they give.


def repeated_pools(pools: Any, times: Any, message: str) -> Any:
    if operator.index(times) < 0:
        raise ValueError(message)
    return list(pools) * times


def one_of_each_list(pools: Any, positions: Any) -> Any:
    return tuple([pool[positions[place]] for place, pool in enumerate(pools)])


def product_of_all(iterables: Any, repeat: int = 1) -> Any:
    pools = [list(each) for each in iterables]
    return product(repeated_pools(pools, repeat, "repeat argument cannot be negative"))


def product(pools: Any) -> Any:
    sizes = [len(each) for each in pools]
    positions = [0] * len(sizes)
    while 0 not in sizes:
        yield one_of_each(pools, positions)
        place = len(sizes) - 1
        while place >= 0 and positions[place] == sizes[place] - 1:
            positions[place] = 0
            place -= 1
        if place < 0:
            return
        positions[place] += 1
        go_round()


def combinations(pools: Any, size: int, gap: int = 1) -> Any:
    """Each position is at least `gap` past the one before it."""
    length = len(pools)
    positions = [place * gap for place in range(length)]
    while length == 0 or positions[-1] < size:
        yield one_of_each(pools, positions)
        place = length - 1
        while place >= 0 and positions[place] == size - 1 - (length - 1 - place) * gap:
            place -= 1
        if place < 0:
            return
        positions[place] += 1
        for later in range(place + 1, length):
            positions[later] = positions[later - 1] + gap
        go_round()


def combinations_with_replacement(pools: Any, size: int) -> Any:
    return combinations(pools, size, 0)


def permutations(pools: Any, size: int) -> Any:
    """The positions that are not in use follow those that are, in ascending order."""
    length, positions = len(pools), list(range(size))
    while length <= size:
        yield one_of_each(pools, positions)
        place = length - 1
        while place >= 0 and (place == size - 1 or positions[place] > positions[-1]):
            positions.append(positions.pop(place))
            place -= 1
        if place < 0:
            return
        larger = place + 1
        while positions[larger] < positions[place]:
            larger += 1
        positions[place], positions[larger] = positions[larger], positions[place]
        go_round()
