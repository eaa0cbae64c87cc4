"""`itertools` and `functools.reduce`."""

import functools
import itertools
from typing import Any

from covey.jit.compiler.code import Code
from covey.jit.compiler.dispatch import truth
from covey.jit.compiler.kinds import I64, NEVER, NONE, Value
from covey.jit.compiler.lists import ListKind
from covey.jit.compiler.numbers import boolean, integer, number_constant
from covey.jit.compiler.prelude import combining, intrinsics, iterators
from covey.jit.compiler.registry import compiled_as, compiles, compiles_method, takes_unions
from covey.jit.compiler.tuples import Tuple, make_tuple
from covey.jit.surveying import LONGEST_FIXED_TUPLE

_ONE = number_constant(1)
_NAMES = {"batched", "chain", "compress", "count", "cycle", "dropwhile", "filterfalse"}
_NAMES |= {"groupby", "islice", "pairwise", "repeat", "takewhile"}

compiled_as({getattr(itertools, n): getattr(combining, n) for n in _NAMES & vars(itertools).keys()})
compiled_as(
    {
        itertools.accumulate: iterators.accumulated,
        itertools.starmap: iterators.star_mapped,
        functools.reduce: combining.reduce,
    }
)
iterators.FOR_ANY_NUMBER.append((itertools.product, combining.product_of_all))


@compiles_method(itertools.chain, "from_iterable")
def _from_iterable(c: Code, cls: Value, iterables: Value, /) -> Value:
    return c.run(iterators.chained, iterables)


def _each_by_itself(c: Code, function: Any, values: tuple[Value, ...]) -> list[Value]:
    """Each call has containers of its own kinds."""
    results, (context, operation) = [], c.site
    for position, each in enumerate(values):
        with c.at_site(((*context, position), operation)):
            results.append(c.run(function, each))
    return results


def _pools(c: Code, lists: list[Value], times: Value, message: str) -> Value:
    """Where their number is a constant, so is the length of the tuples that come of them."""
    if type(times.known) is int and 0 <= times.known * len(lists) <= LONGEST_FIXED_TUPLE:
        return make_tuple(lists * times.known)
    return c.run(combining.repeated_pools, make_tuple(lists), times, c.constant(message))


@compiles(itertools.product)
@takes_unions
def _product(c: Code, *iterables: Value, repeat: Value = _ONE) -> Value:
    lists = _each_by_itself(c, list, iterables)
    return c.run(combining.product, _pools(c, lists, repeat, "repeat argument cannot be negative"))


def _selections(function: Any, c: Code, iterable: Value, r: Value) -> Value:
    items = c.run(list, iterable)
    if items.kind == NEVER.kind:
        return NEVER
    size = integer(items.kind.length(c, items))
    is_whole = r.kind == NONE.kind and function is combining.permutations
    pools = _pools(c, [items], size if is_whole else r, "r must be non-negative")
    return c.run(function, pools, size)


for _name in ("combinations", "combinations_with_replacement"):
    compiles(getattr(itertools, _name))(functools.partial(_selections, getattr(combining, _name)))


@compiles(itertools.permutations)
def _permutations(c: Code, iterable: Value, r: Value = NONE) -> Value:
    return _selections(combining.permutations, c, iterable, r)


@compiles(itertools.zip_longest)
@takes_unions
def _zip_longest(c: Code, *iterables: Value, fillvalue: Value = NONE) -> Value:
    sources = make_tuple([c.run(iterators.each_of, each) for each in iterables])
    return c.run(combining.longest_rows, sources, fillvalue)


@compiles(intrinsics.next_of_each)
@takes_unions
def _next_of_each(c: Code, sources: Value, fill: Value) -> Value:
    steps = [
        c.run(combining.next_or_fill, each, fill) for each in sources.kind.unpack(c, sources, None)
    ]
    if any(each.kind == NEVER.kind for each in steps):
        return NEVER
    pairs = [each.kind.unpack(c, each, 2) for each in steps]
    has_item = c.any(*(truth(c, found) for _, found in pairs))
    return make_tuple([make_tuple([item for item, _ in pairs]), boolean(has_item)])


@compiles(intrinsics.one_of_each)
def _one_of_each(c: Code, pools: Value, positions: Value) -> Value:
    if not isinstance(pools.kind, Tuple):
        return c.run(combining.one_of_each_list, pools, positions)
    assert isinstance(positions.kind, ListKind)
    items = []
    for place, pool in enumerate(pools.kind.split(pools)):
        position = positions.kind.element(c, positions, I64(place))
        items.append(c.split(lambda each, at: each.kind.element(c, each, at.only), pool, position))
    return make_tuple(items)
