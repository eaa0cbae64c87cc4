"""The data of one system's views, which is brought up to date before each of its runs."""

import itertools
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any

from covey.ecs._core import Argument
from covey.ecs.external import is_external
from covey.ecs.heap.shapes import NumberShape
from covey.ecs.parameters import Parameter, QueryParameter, ResourceParameter
from covey.ecs.record_type import is_record_type
from covey.jit.extension import KernelView
from covey.jit.objects import why_not_plain
from covey.jit.surveying import ImmutableSurvey
from covey.reflect.scalars import EnumDescriptor

_CONTAINERS = (dict, list, set, deque, defaultdict, Counter, OrderedDict)
IS_PRESENT = KernelView(None, lambda _: [True], lambda found=False: found, NumberShape(bool))
"""For an optional resource that is no record."""
CONTENTS = KernelView(None, lambda value: [value], lambda *found: [*found], is_mutable=True)
"""A list of the resource itself, if its class is an ordinary one of the user's."""


def _code_of(member: Enum | None = None) -> int:
    return 0 if member is None else EnumDescriptor(type(member)).encode(member, "")[0]


MEMBER = KernelView(None, lambda member: [member], _code_of, NumberShape(int))
"""For a resource that is a member of an enum, as `Mode` is."""


@dataclass(eq=False)
class Supply:
    """The data of one KernelView of one class, as a kernel is given it."""

    cls: Any
    view: KernelView
    positions: list[int]
    """Those of the parameters that lead to it."""
    is_of_queries: bool
    sources: Sequence[Any] = ()

    def __post_init__(self) -> None:
        self.data = self.view.build(*self.sources)

    def is_wanted_by(self, names: Collection[str]) -> bool:
        return self.view.names is None or any(name in names for name in self.view.names)

    def outline(self, names: Collection[str]) -> ImmutableSurvey | None:
        """One to take the place of a survey, if a kernel gets the data in a way of its own."""
        return None

    def renew(self, arguments: Sequence[Argument]) -> None:
        values = [arguments[position].value for position in self.positions]
        given = _references(self.cls, itertools.chain(*values)) if self.is_of_queries else values[0]
        sources = () if given is None else self.view.sources(given)
        if len(sources) != len(self.sources) or not all(map(_is_same, sources, self.sources)):
            self.data, self.sources = self.view.build(*sources), sources


def _references(cls: type, items: Iterable[Any]) -> Iterator[Any]:
    for item in items:
        if type(item) is tuple:
            yield from _references(cls, item)
        elif type(item) is cls:
            yield item


def _is_same(one: object, other: object) -> bool:
    return one is other or (type(one) is int and type(other) is int and one == other)


def is_readable(cls: type) -> bool:
    """Whether a kernel can read a resource of this class, which is no record, as plain data."""
    return not is_external(cls) and (cls in _CONTAINERS or why_not_plain(cls) is None)


def supplies_for(parameters: Iterable[Parameter]) -> list[Supply]:
    found: dict[tuple[type, KernelView], Supply] = {}
    for position, parameter in enumerate(parameters):
        is_query = isinstance(parameter, QueryParameter)
        for cls, view in _views_of(parameter):
            supply = found.setdefault((cls, view), Supply(cls, view, [], is_query))
            supply.positions.append(position)
    return [*found.values()]


def _views_of(parameter: Parameter) -> list[tuple[type, KernelView]]:
    if isinstance(parameter, QueryParameter):
        classes = dict.fromkeys(term.component for term in parameter.spec.terms if term.component)
        return [(cls, view) for cls in classes for view in getattr(cls, "__covey_views__", ())]
    if not isinstance(parameter, ResourceParameter) or is_record_type(cls := parameter.kind):
        return []
    if not hasattr(cls, "__covey_views__") and parameter.writable:
        return []
    plain = [MEMBER] if issubclass(cls, Enum) else [CONTENTS] if is_readable(cls) else []
    views = [*getattr(cls, "__covey_views__", plain)]
    return [(cls, view) for view in views + [IS_PRESENT] * parameter.optional]
