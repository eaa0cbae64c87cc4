"""Handing a query to C or Cython. `covey/ecs/core/layout.pxd` declares the structs."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

from covey.ecs._core import Argument, Cursor, Query, Runner, call_guarded, symbols
from covey.ecs.errors import QueryError, ScheduleError
from covey.ecs.parameters import QueryParameter
from covey.ecs.records import Component
from covey.ecs.system import SystemFunction
from covey.ecs.world import World
from covey.reflect.errors import did_you_mean, wrong_type

__all__ = [
    "call_guarded",
    "column_index",
    "core_function",
    "native_query",
    "native_system",
    "term_index",
]

Function = TypeVar("Function", bound=Callable[..., None])


def native_system(kernel: int) -> Callable[[Function], Function]:
    """Return a decorator that runs the C function `int kernel(Call*)` in place of a system's body.

    `Call.arguments` has a pointer for each parameter, in their order. The kernel runs without the
    GIL, on any thread, and returns 0.
    """

    def decorate(function: Function) -> Function:
        @functools.wraps(function)
        def system(*arguments: object, **keywords: object) -> None:
            name = function.__name__
            raise ScheduleError(
                f"{name} is native code, which can be neither called nor wrapped. "
                f"Add it to a schedule, as its plugin does, or write world.run_system({name})."
            )

        def bind(
            bound: SystemFunction, world: World, cursor: Cursor, arguments: list[Argument]
        ) -> Runner:
            runner = bound.interpreted(world, cursor, arguments)
            if bound.function is system:  # A wrapper has copied this mark, but is other code.
                runner.use_kernel(kernel)
            return runner

        vars(system)["__covey_backend__"] = bind
        return cast(Function, system)

    return decorate


def core_function(name: str) -> int:
    """Return the address of a C function of the core, such as `begin_walk` or `next_run`."""
    known = symbols()
    if name not in known:
        raise KeyError(f"The core has no C function {name!r}.{did_you_mean(name, known)}")
    return known[name]


def native_query(query: Query[Any, *tuple[Any, ...]]) -> tuple[int, int, int, int]:
    """Return what native code needs to go through a query during this run of its system.

    That is the address of its `Matches`, the tick of the system's last run, the tick to stamp
    writes with, and a number that rises whenever a row may have moved.
    """
    return query._native()


def term_index(query: object, component: type[Component]) -> int:
    """Return where each match of a query has the `Columns` of a component.

    Give it a query, or an annotation such as `Query[Position]`.
    """
    source = query._origin()[0] if isinstance(query, Query) else QueryParameter.recognise(query)
    if source is None:
        raise wrong_type("term_index", "a query or its annotation", query)
    spec = source.spec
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
