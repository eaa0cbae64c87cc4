"""Making an iterator that stands where a recipe says."""

from __future__ import annotations

import itertools
from collections import OrderedDict, deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NoReturn, Self, TypeAlias

Recipe: TypeAlias = tuple[Any, ...]
"""The name of a maker, and its arguments. Those that belong to the recipe never change."""

ENDED: Recipe = ("ended",)
REFUSED = "refused"
"""In place of a maker's name, it comes before the words for what cannot be made again."""

_LINK_SIZE = 57  # as in CPython


def make(recipe: Recipe) -> Any:
    """This calls none of the game's functions, and takes no item from any source."""
    name, *arguments = recipe
    return Waiting(tuple(recipe)) if name in _LATE_MAKERS else _MAKERS[name](*arguments)


class StandIn:
    """An iterator in the place of one that Python cannot be made to set up."""

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Any:
        raise NotImplementedError

    def recipe(self, recipe_of: Callable[[Any], Recipe]) -> Recipe:
        """`recipe_of` gives that of one of Python's iterators."""
        raise NotImplementedError


@dataclass(eq=False)
class Waiting(StandIn):
    """It opens its container at the first `next`, since a restore or a load fills that late."""

    start: Recipe
    native: Any = None

    def __next__(self) -> Any:
        if self.native is None:
            self.native = _LATE_MAKERS[self.start[0]](*self.start[1:])
        return next(self.native)

    def recipe(self, recipe_of: Callable[[Any], Recipe]) -> Recipe:
        return self.start if self.native is None else recipe_of(self.native)


@dataclass(eq=False)
class _Rest(StandIn):
    """A loop over a set goes by items, since a copy of the set may have another order."""

    members: Any
    items: deque[Any]
    size: int

    def __next__(self) -> Any:
        if len(self.members) != self.size:
            _changed("set")
        if not self.items:
            self.members, self.size = (), 0
            raise StopIteration
        return self.items.popleft()

    def recipe(self, recipe_of: Callable[[Any], Recipe]) -> Recipe:
        return ENDED if self.members == () else ("set", self.members, tuple(self.items), self.size)


@dataclass(eq=False)
class _Broken(StandIn):
    """A loop whose container has changed. That is an error only if the loop goes on."""

    container: str

    def __next__(self) -> Any:
        _changed(self.container)

    def recipe(self, recipe_of: Callable[[Any], Recipe]) -> Recipe:
        return "broken", self.container


@dataclass(eq=False)
class _Groups(StandIn):
    source: Any
    key_of: Any
    key: tuple[Any, ...]
    """That of the present group, if there is one."""
    ahead: tuple[Any, ...]
    """The key and the item that have been taken from the source and not given out, if any."""
    turn: int = field(default=0, init=False)

    def __next__(self) -> Any:
        self.turn += 1
        while self.is_in_group():
            self._take()
        self.key = self.ahead[:1]
        return self.key[0], _Group(self, self.turn)

    def is_in_group(self) -> bool:
        """Whether the next item belongs to the present group."""
        if not self.ahead:
            self._take()
        return self.key == self.ahead[:1]

    def _take(self) -> None:
        item = next(self.source)
        self.ahead = item if self.key_of is None else self.key_of(item), item

    def recipe(self, recipe_of: Callable[[Any], Recipe]) -> Recipe:
        return "groupby", self.source, self.key_of, self.key, self.ahead


@dataclass(eq=False)
class _Group(StandIn):
    groups: _Groups
    turn: int

    def __next__(self) -> Any:
        if self.turn != self.groups.turn or not self.groups.is_in_group():
            raise StopIteration
        (_, item), self.groups.ahead = self.groups.ahead, ()
        return item

    def recipe(self, recipe_of: Callable[[Any], Recipe]) -> Recipe:
        return ("group", self.groups) if self.turn == self.groups.turn else ENDED


@dataclass(eq=False)
class _Link(StandIn):
    """A stretch of the items that the iterators of one `tee` share."""

    source: Any
    items: tuple[Any, ...] = ()
    following: _Link | None = None

    def recipe(self, recipe_of: Callable[[Any], Recipe]) -> Recipe:
        return "link", self.source, self.items, self.following


@dataclass(eq=False)
class _Tee(StandIn):
    link: _Link
    at: int

    def __next__(self) -> Any:
        if self.at == _LINK_SIZE:
            self.link.following = following = self.link.following or _Link(self.link.source)
            self.link, self.at = following, 0
        link = self.link
        if self.at == len(link.items):
            link.items += (next(link.source),)
        self.at += 1
        return link.items[self.at - 1]

    def recipe(self, recipe_of: Callable[[Any], Recipe]) -> Recipe:
        return "tee", self.link, self.at


class Fed:
    """It gives some items before those of its source, which bring a wrapper into its state."""

    def __init__(self, items: Iterable[Any], source: Any) -> None:
        self.items, self.source = deque(items), source

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Any:
        return self.items.popleft() if self.items else next(self.source)


def _changed(container: str) -> NoReturn:
    raise RuntimeError(f"{container} changed during iteration")


def _advanced(iterator: Iterator[Any], steps: int) -> Iterator[Any]:
    next(itertools.islice(iterator, steps, steps), None)
    return iterator


def _sequence(sequence: Any, is_reversed: bool, at: int) -> Any:
    kind: Any = next((each for each in (list, tuple) if isinstance(sequence, each)), None)
    if is_reversed:
        made: Any = list.__reversed__(sequence) if kind is list else reversed(sequence)
    else:  # The `__iter__` of a subclass may be what has made this iterator.
        made = iter(sequence) if kind is None else kind.__iter__(sequence)
    made.__setstate__(-1 if is_reversed and at >= len(sequence) else at)
    return made


def _view(mapping: Any, view: str, is_reversed: bool, at: int, size: int) -> Any:
    if len(mapping) != size:
        return _Broken("dictionary")
    items = view_of(mapping, view)
    return _advanced(reversed(items) if is_reversed else iter(items), at)


def view_of(mapping: Any, view: str) -> Any:
    """The keys, values or items, whatever a subclass has made of those methods."""
    kind: Any = OrderedDict if isinstance(mapping, OrderedDict) else dict
    return {"keys": kind.keys, "values": kind.values, "items": kind.items}[view](mapping)


def _deque(items: Any, is_reversed: bool, at: int, size: int) -> Any:
    if len(items) != size:
        return _Broken("deque")
    return _advanced(deque.__reversed__(items) if is_reversed else deque.__iter__(items), at)


def _picks(name: str, pools: Any, size: tuple[int, ...], last: tuple[int, ...] | None) -> Any:
    maker = {each.__name__: each for each in _PICKERS}[name]
    made = maker(*pools, *size)
    if last is not None:
        for indices in maker(*(range(len(pool)) for pool in pools), *size):
            next(made)
            if indices == last:
                break
    return made


def _cycle(seen: tuple[Any, ...], source: Any = None) -> Any:
    made = _advanced(itertools.cycle(Fed(seen, iter(()) if source is None else source)), len(seen))
    return _advanced(made, len(seen) or 1) if source is None else made


def _pairwise(source: Any, *last: Any) -> Any:
    return _advanced(itertools.pairwise(Fed(last * 2, source)), len(last))


def _accumulate(source: Any, function: Any, initial: Any, *total: Any) -> Any:
    return _advanced(
        itertools.accumulate(Fed(total, source), function, initial=initial), len(total)
    )


def _batched(source: Any, size: int, is_strict: bool) -> Any:
    return vars(itertools)["batched"](source, size, **({"strict": True} if is_strict else {}))


def _refuse(what: str) -> NoReturn:
    raise TypeError(f"Python cannot copy {what}")


_PICKERS: tuple[Any, ...] = (
    *(itertools.product, itertools.permutations),
    *(itertools.combinations, itertools.combinations_with_replacement),
)
_PLAIN: tuple[Any, ...] = (
    *(enumerate, filter, map, zip, itertools.count, itertools.repeat, itertools.islice),
    *(itertools.starmap, itertools.filterfalse, itertools.compress),
    *(itertools.takewhile, itertools.dropwhile),
)
_LATE_MAKERS: dict[str, Callable[..., Any]] = {
    "sequence": _sequence,
    "dictionary": _view,
    "deque": _deque,
    "picks": _picks,
}
_MAKERS: dict[str, Callable[..., Any]] = {
    **{each.__name__: each for each in _PLAIN},
    **{f"{each.__name__}_strict": partial(each, strict=True) for each in _PLAIN[2:4]},
    "ended": lambda: _advanced(iter(()), 1),
    REFUSED: _refuse,
    "broken": _Broken,
    "flat": lambda array, at: _advanced(array.flat, at),
    "calls": lambda function, end: iter(function, end),
    "set": lambda members, items, size: _Rest(members, deque(items), size),
    "chain": lambda sources, *active: itertools.chain.from_iterable(Fed(active, sources)),
    "repeats": partial(itertools.starmap, itertools.repeat),
    "cycle": _cycle,
    "pairwise": _pairwise,
    "accumulate": _accumulate,
    "batched": _batched,
    "dropped": lambda source: _advanced(itertools.dropwhile(bool, Fed([0], source)), 1),
    "zip_longest": lambda filler, *sources: itertools.zip_longest(*sources, fillvalue=filler),
    "groupby": _Groups,
    "group": lambda groups: _Group(groups, groups.turn),
    "link": _Link,
    "tee": _Tee,
}
