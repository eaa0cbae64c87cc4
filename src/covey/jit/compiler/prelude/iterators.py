"""Built-ins that take any iterable."""

import itertools
from typing import Any

from covey.jit.compiler.prelude.intrinsics import beyond_reach, is_same_item

_ABSENT = ...


def each_of(items: Any) -> Any:
    yield from items


def contains(items: Any, wanted: Any) -> bool:
    return any(is_same_item(item, wanted) for item in items)


def count_of(items: Any, wanted: Any) -> int:
    return sum(1 for item in items if is_same_item(item, wanted))


def index(items: Any, wanted: Any, start: int = 0, stop: int = 2**63 - 1, /) -> int:
    for position in slice(start, stop)._within(len(items)):
        if is_same_item(items[position], wanted):
            return position  # type: ignore[no-any-return]
    if isinstance(items, tuple):
        raise ValueError("tuple.index(x): x not in tuple")
    raise ValueError(f"{_shown(wanted)} is not in {type(items).__name__}")


def _shown(value: Any) -> str:
    return repr(value) if isinstance(value, int | float | str) else "The value"


def first_few(items: Any, most: int) -> Any:
    found = []
    for item in items:
        found.append(item)
        if len(found) == most:
            break
    return found


def exactly(items: Any, count: int) -> Any:
    found = list(items)
    if len(found) != count:
        beyond_reach("In compiled code, a `*` in a call must give all the arguments that are left.")
    return found


def next_item(iterator: Any, default: Any = _ABSENT, /) -> Any:
    for item in iterator:
        return item
    if default is _ABSENT:
        raise StopIteration
    return default


def mapped(function: Any, items: Any) -> Any:
    for item in items:
        yield function(item)


def star_mapped(function: Any, rows: Any) -> Any:
    for row in rows:
        yield function(*row)


def filtered(function: Any, items: Any, /) -> Any:
    for item in items:
        if item if function is None else function(item):
            yield item


def paired(first: Any, rest: Any, strict: Any) -> Any:
    """`rest` is an iterator of tuples."""
    for item in first:
        for others in rest:
            yield (item, *others)
            break
        else:
            if strict:
                raise ValueError("zip() arguments differ in length")
            return
    if strict and any(True for _ in rest):
        raise ValueError("zip() arguments differ in length")


def singly(items: Any) -> Any:
    for item in items:
        yield (item,)


def any_of(items: Any) -> bool:
    return any(item for item in items)


def all_of(items: Any) -> bool:
    return all(item for item in items)


def sum_of(items: Any, start: Any) -> Any:
    return sum((item for item in items), start)


def product_of(items: Any, /, *, start: Any = 1) -> Any:
    for item in items:
        start = start * item
    return start


def accumulated(iterable: Any, func: Any = None, *, initial: Any = None) -> Any:
    so_far = _ABSENT if initial is None else initial
    if initial is not None:
        yield initial
    for item in iterable:
        if so_far is not _ABSENT:
            item = so_far + item if func is None else func(so_far, item)
        so_far = item
        yield item


def min_of(items: Any, key: Any, default: Any) -> Any:
    return min((item for item in items), key=key, default=default)


def max_of(items: Any, key: Any, default: Any) -> Any:
    return max((item for item in items), key=key, default=default)


def _transposed(rows: Any, strict: Any = False) -> Any:
    columns = [list(row) for row in rows]
    lengths = [len(each) for each in columns]
    for position in range(min(lengths, default=0)):
        yield tuple([each[position] for each in columns])
    if strict and len(set(lengths)) > 1:
        raise ValueError("zip() arguments differ in length")


def _print_all(items: Any, sep: Any = " ", end: Any = "\n") -> None:
    print(sep.join([str(each) for each in items]), end=end)


def chained(iterables: Any) -> Any:
    for each in iterables:
        yield from each


def _least(items: Any, key: Any = None) -> Any:
    return min(_several(items), key=key)


def _greatest(items: Any, key: Any = None) -> Any:
    return max(_several(items), key=key)


def _several(items: Any) -> Any:
    if len(items) < 2:
        beyond_reach("In compiled code, min(*items) and max(*items) need two. Leave out the `*`.")
    return items


# What `f(*items)` comes to.
FOR_ANY_NUMBER = [
    (min, _least),
    (max, _greatest),
    (zip, _transposed),
    (print, _print_all),
    (itertools.chain, chained),
]
