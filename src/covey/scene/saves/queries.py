"""What `world.query` gave, as a save has it: the arguments of that call."""

import functools
import operator
from typing import Annotated, Any, get_args, get_origin

from covey.ecs._core import Cursor, Matcher, Query
from covey.ecs.errors import CoveyError
from covey.ecs.query_spec import Added, Changed, Or, With, Without
from covey.ecs.world import World
from covey.reflect.annotations import union_members
from covey.reflect.errors import ConversionError
from covey.reflect.graph_decoder import GraphDecoder
from covey.reflect.graph_encoder import GraphEncoder

_GENERIC: dict[str, Any] = {
    each.__name__: each for each in (With, Without, Added, Changed, Or, tuple)
}


def plain_query(world: World, matcher: Matcher, encoder: GraphEncoder) -> Any:
    def plain(term: Any) -> Any:
        origin = get_origin(term)
        if origin is Annotated:
            return plain(get_args(term)[0])
        if type(term) is tuple:
            return ["()", *map(plain, term)]
        if len(members := union_members(term)) > 1:
            return ["|", *map(plain, members)]
        return (
            encoder.part(term, Any)
            if origin is None
            else [origin.__name__, *map(plain, get_args(term))]
        )

    calls = (key for key, own in world._matchers.items() if own is matcher and len(key) == 2)
    return plain(next(calls, None))


def query_for(world: World, plain: Any, cursor: Cursor | None, decoder: GraphDecoder) -> Any:
    def term(plain: Any) -> Any:
        if type(plain) is not list:
            return decoder.decode(plain, Any)
        name, inner = plain[0], tuple(map(term, plain[1:]))
        if name == "|":
            return functools.reduce(operator.or_, inner)
        return inner if name == "()" else _GENERIC[name][inner]

    terms, where = term(plain)
    try:
        return Query(world.query(*terms, where=where)._origin()[0], cursor)
    except CoveyError as error:
        raise ConversionError(str(error)) from None
