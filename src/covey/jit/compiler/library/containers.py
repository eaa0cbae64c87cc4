"""Making containers, with `collections`, `heapq` and `bisect`."""

import bisect
import heapq
from collections import Counter, OrderedDict, defaultdict, deque
from functools import partial
from typing import Any

from covey.jit.compiler.code import Code
from covey.jit.compiler.constants import Static
from covey.jit.compiler.dicts import new_dict
from covey.jit.compiler.kinds import I64, NEVER, NONE, Value
from covey.jit.compiler.lists import list_of
from covey.jit.compiler.operations import set_item
from covey.jit.compiler.prelude import dicts, lists, sets, sorting
from covey.jit.compiler.registry import compiled_as, compiles, compiles_method, takes_unions
from covey.jit.compiler.sets import new_set
from covey.jit.compiler.tuples import Fixed, make_tuple

_HEAPS = "heapify heappop heappush heappushpop heapreplace nlargest nsmallest"
_BISECTION = "bisect_left bisect_right insort_left insort_right"
compiled_as({deque: lists.new_deque, sorted: sorting.in_order})
for _module, _names in ((heapq, _HEAPS), (bisect, _BISECTION)):
    compiled_as({getattr(_module, name): getattr(sorting, name) for name in _names.split()})


@compiles(list)
def _list(c: Code, items: Value | None = None, /) -> Value:
    return list_of(c, []) if items is None else c.run(lists.collected, c.constant(list), items)


@compiles(tuple)
def _tuple(c: Code, items: Value | None = None, /) -> Value:
    if items is None or isinstance(items.kind, Fixed | Static):
        return make_tuple([] if items is None else items.kind.unpack(c, items, None))
    return c.run(lists.collected, c.constant(tuple), items)


def _set(cls: Any, c: Code, items: Value | None = None, /) -> Value:
    if items is not None and items.kind.python_type is cls is frozenset:
        return items
    return new_set(c, cls) if items is None else c.run(sets.collected, c.constant(cls), items)


def _filled(c: Code, table: Value, source: Value | None, named: dict[str, Value]) -> Value:
    fill = dicts.add_counts if table.kind.python_type is Counter else dicts.fill
    if source is not None and c.run(fill, table, source).kind == NEVER.kind:
        return NEVER
    for name, value in named.items():
        set_item(c, table, c.constant(name), value)
    return table


def _dict(cls: Any, c: Code, source: Value | None = None, /, **named: Value) -> Value:
    return _filled(c, new_dict(c, cls, I64(4)), source, named)


@compiles(defaultdict)
def _defaultdict(
    c: Code, factory: Value = NONE, source: Value | None = None, /, **named: Value
) -> Value:
    return _filled(c, new_dict(c, defaultdict, I64(4), factory), source, named)


for _cls in (set, frozenset):
    compiles(_cls)(partial(_set, _cls))
for _mapping in (dict, Counter, OrderedDict):
    compiles(_mapping)(takes_unions(partial(_dict, _mapping)))


@compiles_method(dict, "fromkeys")
def _from_keys(c: Code, cls: Value, keys: Value, value: Value = NONE, /) -> Value:
    return c.run(dicts.from_keys, cls, keys, value)
