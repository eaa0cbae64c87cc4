"""How worlds and queries show in a REPL and in a notebook. Each is short, however big it is."""

from __future__ import annotations

import html
import itertools
import reprlib
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from covey.ecs.entity import Entity

if TYPE_CHECKING:
    from covey.ecs._core import Query
    from covey.ecs.query_spec import QuerySpec
    from covey.ecs.world import World

ROWS = 10
"""How many of a query's entities are shown."""
_TYPES_IN_TEXT = 6
_TYPES_IN_HTML = 30
_WIDEST_CELL = 160


class _Brief(reprlib.Repr):
    def __init__(self) -> None:
        super().__init__()
        self.maxlevel = 3
        self.maxtuple = self.maxlist = self.maxset = self.maxfrozenset = self.maxdeque = 20
        self.maxstring = self.maxother = 400

    def repr_dict(self, x: dict[Any, Any], level: int) -> str:
        """In its own order. The base class would sort all its keys."""
        first = itertools.islice(x.items(), self.maxlist if level > 0 else 0)
        pairs = [": ".join(self.repr1(each, level - 1) for each in pair) for pair in first]
        return "{" + ", ".join(pairs + ["..."] * (len(pairs) < len(x))) + "}"


brief = _Brief().repr
"""Like `repr`, but what is long or deep ends in dots."""


def entities_text(count: int) -> str:
    return f"{count:,} {'entity' if count == 1 else 'entities'}"


def world_text(world: World) -> str:
    counts = [f"{count:,} {cls.__name__}" for cls, count in _component_counts(world)]
    listing = ", ".join(_cut(counts, _TYPES_IN_TEXT))
    return f"<World of {entities_text(len(world))}{': ' * bool(listing)}{listing}>"


def world_html(world: World) -> str:
    counts = _component_counts(world)
    components = [
        (cls.__name__, f"{count:,}", _fields_of(cls)) for cls, count in counts[:_TYPES_IN_HTML]
    ]
    values = [slot.value for slot in world._slots.values() if slot.value is not None]
    # The game's own come first, since plugins add dozens.
    values.sort(key=lambda each: (_is_of_engine(type(each)), type(each).__name__))
    resources = [
        (type(each).__name__, repr(each) if hasattr(each, "__schema__") else "")
        for each in values[:_TYPES_IN_HTML]
    ]
    tables = [
        _table(("Component", "Entities", "Fields"), components, len(counts)),
        _table(("Resource", "Value"), resources, len(values)),
    ]
    return _titled(f"World of {entities_text(len(world))}", *tables)


def query_text(query: Query[Any], spec: QuerySpec, first: Sequence[int]) -> str:
    count = len(query)
    lines = [f"  {row[0]}: {', '.join(row[1:])}".removesuffix(": ") for row in _rows(query, first)]
    lines += [f"  and {count - len(first):,} more"] * (count > len(first))
    return "\n".join([f"<{spec}: {entities_text(count)}>", *lines])


def query_html(query: Query[Any], spec: QuerySpec, first: Sequence[int]) -> str:
    count = len(query)
    names = [term.component.__name__ for term in spec.terms if term.component]
    table = _table(("Entity", *names), list(_rows(query, first)), count)
    return _titled(f"{spec}: {entities_text(count)}", table)


def _rows(query: Query[Any], first: Sequence[int]) -> Iterator[list[str]]:
    """By lookup, since a loop would count as a look at the changes."""
    for entity in map(Entity, first):
        items = [each for each in _flat(query[entity]) if not isinstance(each, Entity)]
        yield [_cell(repr(each)) for each in (entity, *items)]


def _flat(item: Any) -> list[Any]:
    return [each for part in item for each in _flat(part)] if type(item) is tuple else [item]


def _component_counts(world: World) -> list[tuple[Any, int]]:
    """The commonest first."""
    stores = list(world._stores.items())
    counts = [(cls, sum(len(part.table) for part in store.parts)) for cls, store in stores]
    return sorted((pair for pair in counts if pair[1]), key=lambda p: (-p[1], p[0].__name__))


def _fields_of(cls: Any) -> str:
    return ", ".join(each.name for each in cls.__schema__.fields if each.name[0] != "_")


def _is_of_engine(cls: type) -> bool:
    return cls.__module__.partition(".")[0] == "covey"


def _cut(items: list[str], most: int) -> list[str]:
    return items if len(items) <= most else [*items[:most], f"and {len(items) - most:,} more"]


def _cell(text: str) -> str:
    line = " ".join(map(str.strip, text.splitlines()))
    return line if len(line) <= _WIDEST_CELL else line[: _WIDEST_CELL - 3] + "..."


def _titled(title: str, *tables: str) -> str:
    return f"<div><b>{html.escape(title)}</b>{''.join(tables)}</div>"


def _table(head: Sequence[str], rows: Sequence[Sequence[str]], total: int) -> str:
    def line(tag: str, cells: Iterable[str]) -> str:
        texts = (html.escape(_cell(each)) for each in cells)
        inside = "".join(f'<{tag} style="text-align: left">{text}</{tag}>' for text in texts)
        return f"<tr>{inside}</tr>"

    if not rows:
        return ""
    body = "".join(line("td", row) for row in rows)
    if total > len(rows):
        body += f'<tr><td colspan="{len(head)}">and {total - len(rows):,} more</td></tr>'
    return f"<table><thead>{line('th', head)}</thead><tbody>{body}</tbody></table>"
