"""Reading the systems that one call of `add_systems` is given."""

import itertools
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from covey.ecs.errors import ScheduleError
from covey.schedule.entry import Entry, Source
from covey.schedule.labels import ScheduleLabel, Startup, StateLabel
from covey.schedule.options import Chain, Options, SystemSet, declarations_of

Link: TypeAlias = tuple[list[Entry], list[Entry]]
"""Two neighbours in a chain."""


@dataclass
class Additions:
    entries: list[Entry] = field(default_factory=list)
    chains: list[Link] = field(default_factory=list)


def read_systems(label: ScheduleLabel, systems: Any, options: Options) -> Additions:
    shared, found = Source(options), Additions()
    is_one_off = label == Startup or isinstance(label, StateLabel)

    def entries_of(item: Any) -> list[Entry]:
        if isinstance(item, SystemSet) or item is None:
            advice = "Pass a function, without calling it" if item is None else f"Use in_set={item}"
            raise ScheduleError(f"{item} is no system. {advice}.")
        if not isinstance(item, (Chain, tuple, list)):
            declared = [d for d in declarations_of(item) if d.schedule in (None, label)]
            own = [Source(each.options) for each in declared or declarations_of(item)[:1]]
            return [Entry(item, [shared, *own], is_one_off)]
        links = list(filter(None, map(entries_of, item.links if isinstance(item, Chain) else item)))
        if isinstance(item, Chain):
            found.chains += itertools.pairwise(links)
        return [entry for link in links for entry in link]

    found.entries = entries_of(systems)
    return found
