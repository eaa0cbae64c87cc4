"""Handing a query to C or Cython. `covey/ecs/core/layout.pxd` declares the structs."""

import functools
from typing import Any

from covey.ecs._core import Query
from covey.ecs.errors import QueryError
from covey.ecs.records import Component
from covey.reflect.errors import did_you_mean


def native_query(query: Query[Any, *tuple[Any, ...]]) -> tuple[int, int, int, int]:
    """Return what native code needs to go through a query during this run of its system.

    That is the address of its `Matches`, the tick of the system's last run, the tick to stamp
    writes with, and a number that rises whenever a row may have moved.
    """
    return query._native()


def term_index(query: Query[Any, *tuple[Any, ...]], component: type[Component]) -> int:
    """Return where each match of this query has the `Columns` of a component."""
    spec = query._origin()[0].spec
    if component not in spec.slots:
        raise QueryError(f"{spec} does not name {component.__name__}. Add that to the query.")
    return 1 + spec.slots.index(component)  # The table's `Rows` come first.


@functools.cache
def column_index(component: type[Component], name: str) -> int:
    """Return the index in `Columns.leaves` of a field, or of a part such as `"translation.x"`.

    The parts of a field are neighbours, and the name of the field stands for the first.
    """
    schema = component.__schema__
    found = {}
    for field in (each for each in (*schema.fields, *schema.aliases) if each.leaves):
        found[field.name] = field.first_leaf
        for position, part in enumerate(field.type.part_names or (), field.first_leaf):
            found[f"{field.name}.{part}"] = position
    if name not in found:
        raise QueryError(f"{component.__name__} has no column {name!r}.{did_you_mean(name, found)}")
    return found[name]
