"""What `world.query` gave, as a save has it: the arguments of that call, and what it has seen."""

import functools
import operator
from collections.abc import Callable
from typing import Annotated, Any, get_args, get_origin

import msgspec

from covey import Added, Changed, CoveyError, Or, Query, With, Without, World
from covey.ecs._core import Cursor, Matcher
from covey.reflect.annotations import union_members
from covey.reflect.errors import ConversionError
from covey.reflect.graph_decoder import GraphDecoder
from covey.reflect.graph_encoder import GraphEncoder
from covey.scene.saves.logic import Tick

_GENERIC: dict[str, Any] = {
    each.__name__: each for each in (With, Without, Added, Changed, Or, tuple)
}


class Queries:
    """Those of one save or one load."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._written: dict[Query[Any], int] = {}
        self._read: dict[str, Query[Any]] = {}
        self._owed: list[tuple[Cursor, int]] = []

    def plain(self, query: "Query[Any]", is_alone: bool, encoder: GraphEncoder) -> list[Any]:
        """One that `is_alone` has no system of the save's to keep its ticks."""
        ticks = [max(each.marks) for each in query._cursors()] if is_alone else []
        number = self._written.setdefault(query, len(self._written))
        call = plain_query(self._world, query._origin()[0], lambda term: encoder.part(term, Any))
        return [call, number, ticks]

    def read(self, plain: list[Any], cursor: Cursor | None, decoder: GraphDecoder) -> Any:
        """All its holders get the same one, since a loop uses up its changes."""
        call, _, ticks = plain
        ticks = msgspec.convert(ticks, list[Tick])
        if (key := repr(plain)) not in self._read:
            cursor = Cursor(self._world, None) if len(ticks) == 1 else cursor
            query = query_for(self._world, call, cursor, lambda term: decoder.decode(term, Any))
            self._read[key] = query
            self._owed += zip(query._cursors(), ticks, strict=False)
        return self._read[key]

    def put_ticks(self) -> None:
        """The world has the save's ticks by now. Those of a file that is added mean nothing."""
        while self._owed:
            cursor, tick = self._owed.pop()
            cursor.marks = min(tick, self._world._tick), 0


def plain_query(world: World, matcher: Matcher, write: Callable[[Any], Any]) -> Any:
    def plain(term: Any) -> Any:
        origin = get_origin(term)
        if origin is Annotated:
            return plain(get_args(term)[0])
        if type(term) is tuple:
            return ["()", *map(plain, term)]
        if len(members := union_members(term)) > 1:
            return ["|", *map(plain, members)]
        return write(term) if origin is None else [origin.__name__, *map(plain, get_args(term))]

    calls = (key for key, own in world._matchers.items() if own is matcher and len(key) == 2)
    return plain(next(calls, None))


def query_for(world: World, plain: Any, cursor: Cursor | None, read: Callable[[Any], Any]) -> Any:
    def term(plain: Any) -> Any:
        if type(plain) is not list:
            return read(plain)
        name, inner = plain[0], tuple(map(term, plain[1:]))
        if name == "|":
            return functools.reduce(operator.or_, inner)
        return inner if name == "()" else _GENERIC[name][inner]

    terms, where = term(plain)
    try:
        return Query(world.query(*terms, where=where)._origin()[0], cursor)
    except CoveyError as error:
        raise ConversionError(str(error)) from None
