"""Finding out where an iterator stands, as a recipe from which `iterator_making` makes its like.

Python's own recipes, those for `pickle`, cut a loop off from its dict, and `itertools` has none
from Python 3.14 on. So this reads the fields of those C structures. It never writes one.
"""

import ctypes
import enum
import gc
import itertools
import struct
from collections import OrderedDict, deque
from collections.abc import Callable
from types import GeneratorType
from typing import Any, TypeAlias

import numpy as np

from covey.reflect.iterator_making import ENDED, REFUSED, Fed, Recipe, StandIn, make

_Reader: TypeAlias = Callable[..., Recipe]

READERS: dict[type, _Reader] = {}
_NULL: Any = object()
_ENUM_LOOPS = (enum.EnumType.__iter__, enum.EnumType.__reversed__)


def recipe_of(iterator: Any) -> Recipe:
    """Iterators that stand alike have equal recipes, whether Python or `make` has made them."""
    if isinstance(iterator, StandIn):
        return iterator.recipe(recipe_of)
    return READERS[type(iterator)](iterator)


def _reads(*kinds: Any, layout: str = "") -> Callable[[_Reader], _Reader]:
    """With a layout, the reader gets the fields that it describes after the iterator."""

    def register(read: _Reader) -> _Reader:
        for kind in kinds:
            READERS[kind] = lambda each: read(each, *(_fields(each, layout) if layout else ()))
        return read

    return register


def _fields(value: Any, layout: str, start: int = object.__basicsize__) -> list[Any]:
    """The layout is in the letters of `struct`, with `O` for an object, which may be _NULL."""
    codes = layout.replace("O", "P")
    size = value.__sizeof__()
    memory = ctypes.string_at(id(value), size) + bytes(8)  # Early versions lack a last flag.
    held = {0: _NULL} | {id(each): _unfed(each) for each in gc.get_referents(value)}
    pairs = zip(layout, struct.unpack_from(codes, memory, start), strict=True)
    return [held[each] if code == "O" else each for code, each in pairs]


def _unfed(value: Any) -> Any:
    return value.source if type(value) is Fed and not value.items else value


def _present(*values: Any) -> tuple[Any, ...]:
    return tuple(each for each in values if each is not _NULL)


# What is built in


_WAYS: tuple[Any, ...] = (iter, reversed)
_SEQUENCES: tuple[Any, ...] = ([], (), "", "é", b"", bytearray(), range(0), range(1 << 64))


@_reads(*{type(way(each)) for each in (*_SEQUENCES, np.empty(0)) for way in _WAYS})
def _sequence(iterator: Any) -> Recipe:
    way, (sequence,), *at = iterator.__reduce__()
    if not at or (at[0] or 0) < 0:  # Versions of Python differ in when a reversed one has ended.
        return ENDED
    return "sequence", sequence, way is reversed, at[0] or 0


@_reads(type(iter(int, 0)))
def _calls(iterator: Any) -> Recipe:
    arguments = iterator.__reduce__()[1]
    if type(getattr(arguments[0], "__self__", None)).__name__ == "SRE_Scanner":
        return REFUSED, "the result of finditer"
    return ("calls", *arguments) if len(arguments) == 2 else ENDED


@_reads(enumerate, filter, map, zip)
def _wrapper(iterator: Any) -> Recipe:
    kind, arguments, *is_strict = iterator.__reduce__()
    return kind.__name__ + "_strict" * any(is_strict), *arguments


@_reads(np.flatiter)
def _flat(iterator: Any) -> Recipe:
    return "flat", iterator.base, iterator.index


def _rest(iterator: Any) -> list[Any] | None:
    """What a loop over a dict or a set has yet to give, or None if that has changed size."""
    try:
        rest: list[Any] = iterator.__reduce__()[1][0]
    except RuntimeError:
        return None
    return rest


def _view(iterator: Any, mapping: Any, view: str, is_reversed: bool) -> Recipe:
    if mapping is _NULL:
        return ENDED
    if (rest := _rest(iterator)) is None:
        return "broken", "dictionary"
    return "dictionary", mapping, view, is_reversed, len(mapping) - len(rest), len(mapping)


_VIEWS = {
    type(way(getattr({}, view)())): (view, way is reversed)
    for view in ("keys", "values", "items")
    for way in _WAYS
}


@_reads(*_VIEWS, layout="O")
def _dict(iterator: Any, mapping: Any) -> Recipe:
    return _view(iterator, mapping, *_VIEWS[type(iterator)])


@_reads(type(iter(OrderedDict())), layout="iO")
def _ordered_dict(iterator: Any, flags: int, mapping: Any) -> Recipe:
    return _view(iterator, mapping, ("keys", "values", "items")[flags // 2 - 1], bool(flags & 1))


@_reads(type(iter(set())), layout="O")
def _set(iterator: Any, members: Any) -> Recipe:
    if members is _NULL:
        return ENDED
    rest = _rest(iterator)
    return ("broken", "set") if rest is None else ("set", members, tuple(rest), len(members))


@_reads(type(iter(deque())), type(reversed(deque())), layout="PnONn")
def _deque(iterator: Any, _: int, __: int, items: Any, changes: int, left: int) -> Recipe:
    is_reversed = type(iterator) is not type(fresh := deque.__iter__(items))
    if changes != _fields(fresh, "PnON")[-1]:
        return ENDED if is_reversed and not left else ("broken", "deque")
    return "deque", items, is_reversed, len(items) - left, len(items)


@_reads(GeneratorType)
def _generator(generator: Any) -> Recipe:
    """Only that of a loop over an Enum is known well enough."""
    if generator.gi_frame is None:
        return ENDED
    if not any(generator.gi_code in each.__code__.co_consts for each in _ENUM_LOOPS):
        return REFUSED, f"the generator {generator.__qualname__.rpartition('<locals>.')[2]}"
    variables = generator.gi_frame.f_locals
    if (recipe := recipe_of(iter(variables[".0"]))) == ENDED:
        return ENDED
    kind, names, *place = recipe
    return kind, tuple(variables["cls"][name] for name in names), *place


# itertools


@_reads(itertools.starmap, itertools.filterfalse, itertools.compress, layout="OO")
def _of_two(iterator: Any, first: Any, second: Any) -> Recipe:
    if type(iterator) is itertools.starmap and first is itertools.repeat:  # `Counter.elements`
        return "repeats", second
    return type(iterator).__name__, first, second


@_reads(itertools.count, layout="nOO")
def _count(_: Any, small: int, other: Any, step: Any) -> Recipe:
    return "count", small if other is _NULL else other, step


@_reads(itertools.repeat, layout="On")
def _repeat(_: Any, item: Any, times: int) -> Recipe:
    return ("repeat", item) if times < 0 else ("repeat", item, times)


@_reads(itertools.cycle, layout="OOn")
def _cycle(_: Any, source: Any, seen: list[Any], at: int) -> Recipe:
    if source is _NULL:
        return "cycle", (*seen[at:], *seen[:at])
    return "cycle", tuple(seen), source


@_reads(itertools.chain, layout="OO")
def _chain(_: Any, sources: Any, active: Any) -> Recipe:
    if type(sources) is Fed:
        return "chain", sources.source, *sources.items
    return ENDED if sources is _NULL else ("chain", *_present(sources, active))


@_reads(itertools.islice, layout="Onnnn")
def _islice(_: Any, source: Any, start: int, stop: int, step: int, taken: int) -> Recipe:
    if source is _NULL:
        return ENDED
    return "islice", source, start - taken, None if stop < 0 else stop - taken, step


@_reads(itertools.pairwise, layout="OO")
def _pairwise(_: Any, source: Any, last: Any) -> Recipe:
    return ENDED if source is _NULL else ("pairwise", *_present(source, last))


@_reads(*filter(None, [getattr(itertools, "batched", None)]), layout="On?")
def _batched(_: Any, source: Any, size: int, is_strict: bool) -> Recipe:
    return ENDED if source is _NULL or size < 0 else ("batched", source, size, is_strict)


@_reads(itertools.accumulate, layout="OOOO")
def _accumulate(_: Any, total: Any, source: Any, function: Any, initial: Any) -> Recipe:
    return "accumulate", source, None if function is _NULL else function, initial, *_present(total)


@_reads(itertools.takewhile, layout="OOl")
def _takewhile(_: Any, test: Any, source: Any, has_stopped: int) -> Recipe:
    return ENDED if has_stopped else ("takewhile", test, source)


@_reads(itertools.dropwhile, layout="OOl")
def _dropwhile(_: Any, test: Any, source: Any, has_dropped: int) -> Recipe:
    return ("dropped", source) if has_dropped else ("dropwhile", test, source)


@_reads(itertools.zip_longest, layout="nnOOO")
def _zip_longest(_: Any, count: int, active: int, sources: Any, __: Any, filler: Any) -> Recipe:
    sources = _fields(sources, "O" * count, tuple.__basicsize__)  # Those that have ended are NULL.
    sources = [make(ENDED) if each is _NULL else each for each in sources]
    return ("zip_longest", filler, *sources) if active else ENDED


def _indices(address: int, last: Any) -> tuple[int, ...] | None:
    if last is _NULL:
        return None
    return tuple((ctypes.c_ssize_t * len(last)).from_address(address))


@_reads(itertools.product, layout="OPOi")
def _product(_: Any, pools: Any, indices: int, last: Any, has_ended: int) -> Recipe:
    return ENDED if has_ended else ("picks", "product", pools, (), _indices(indices, last))


@_reads(itertools.combinations, itertools.combinations_with_replacement, layout="OPOni")
@_reads(itertools.permutations, layout="OPPOni")
def _picks(iterator: Any, pool: Any, indices: int, *others: Any) -> Recipe:
    name, (last, size, has_ended) = type(iterator).__name__, others[-3:]
    return ENDED if has_ended else ("picks", name, (pool,), (size,), _indices(indices, last))


@_reads(itertools.groupby, layout="OOOOO")
def _groupby(_: Any, source: Any, key_of: Any, key: Any, next_key: Any, next_item: Any) -> Recipe:
    ahead = () if next_item is _NULL else (next_key, next_item)
    return "groupby", source, key_of, _present(key), ahead


@_reads(type(next(itertools.groupby("a"))[1]), layout="O")
def _group(group: Any, groups: Any) -> Recipe:
    return ("group", groups) if _fields(groups, "OOOOOP")[-1] == id(group) else ENDED


@_reads(type(_TEE := itertools.tee("")[0]), layout="Oi")
def _tee(_: Any, link: Any, at: int) -> Recipe:
    return "tee", link, at


@_reads(type(_fields(_TEE, "O")[0]), layout="Oi")
def _link(link: Any, source: Any, count: int) -> Recipe:
    following, *items = _fields(link, "OiiO" + "O" * count)[3:]
    return "link", source, tuple(items), None if following is _NULL else following
