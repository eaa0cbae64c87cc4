"""Gives tools a world's tables, queries and checksums. It is not public."""

from typing import Any

from covey.ecs import mistakes
from covey.ecs._core import (
    Cursor,
    Matcher,
    Part,
    Table,
    has_cell,
    has_owner,
    is_newer,
    origin_of,
    place_of,
    revive,
    view_of,
    void_reference,
)
from covey.ecs.changes import asks_about_changes
from covey.ecs.checksum import combined, named_digests
from covey.ecs.errors import CompileErrors
from covey.ecs.external import is_external, is_lasting
from covey.ecs.program import runners_of
from covey.ecs.query_spec import Clause, QuerySpec, is_sparse
from covey.ecs.subscription import Terms
from covey.ecs.world import World

__all__ = [
    "Clause",
    "CompileErrors",
    "Cursor",
    "Matcher",
    "Part",
    "QuerySpec",
    "Table",
    "Terms",
    "asks_about_changes",
    "combined",
    "filled_parts",
    "fresh_tick",
    "has_cell",
    "has_owner",
    "is_external",
    "is_lasting",
    "is_newer",
    "is_sparse",
    "mistakes",
    "named_digests",
    "origin_of",
    "place_of",
    "resource_values",
    "revive",
    "runners_of",
    "tables_of",
    "view_of",
    "void_reference",
]


def tables_of(world: World) -> list[Table]:
    """Return the tables that entities can be in."""
    return world._tables[1:]


def filled_parts(world: World, component: type) -> list[Part]:
    """Return a component's columns in each table that has rows."""
    store = world._stores.get(component)
    return [] if store is None else [part for part in store.parts if len(part.table)]


def resource_values(world: World) -> list[Any]:
    """Return the value of each resource slot, which is None where the resource is absent."""
    return [slot.value for slot in world._slots.values()]


def fresh_tick(world: World) -> int:
    """Return a tick that no write has yet. A write between two systems has the next one's."""
    world._tick += 1
    return world._tick
