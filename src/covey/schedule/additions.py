"""Reading the systems that one call of `add_systems` is given."""

import itertools
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from covey.ecs.errors import ScheduleError
from covey.ecs.redefinitions import name_in_session
from covey.schedule.entry import OptionSource, SystemEntry
from covey.schedule.labels import ScheduleLabel, Startup, StateLabel
from covey.schedule.options import Chain, CheckedOptions, SystemSet, declarations_of

Link: TypeAlias = tuple[list[SystemEntry], list[SystemEntry]]
"""Two neighbours in a chain."""


@dataclass
class Additions:
    entries: list[SystemEntry] = field(default_factory=list)
    chains: list[Link] = field(default_factory=list)


def read_systems(label: ScheduleLabel, systems: Any, options: CheckedOptions) -> Additions:
    shared, found = OptionSource(options), Additions()
    is_one_off = label == Startup or isinstance(label, StateLabel)

    def entries_of(item: Any) -> list[SystemEntry]:
        if isinstance(item, SystemSet) or item is None:
            advice = "Pass a function, without calling it" if item is None else f"Use in_set={item}"
            raise ScheduleError(f"{item} is no system. {advice}.")
        if not isinstance(item, (Chain, tuple, list)):
            declared = [d for d in declarations_of(item) if d.schedule in (None, label)]
            own = [OptionSource(each.options) for each in declared or declarations_of(item)[:1]]
            return [SystemEntry(item, [shared, *own], is_one_off)]
        links = list(filter(None, map(entries_of, item.links if isinstance(item, Chain) else item)))
        if isinstance(item, Chain):
            found.chains += itertools.pairwise(links)
        return [entry for link in links for entry in link]

    found.entries = entries_of(systems)
    return found


def check_not_redefined(
    label: ScheduleLabel, present: list[SystemEntry], additions: Additions
) -> None:
    """In a notebook, an edited system would run beside its old self."""
    for new in (each.cls or each.added for each in additions.entries):
        name = name_in_session(new)
        for old in (each.cls or each.added for each in present) if name else ():
            is_same = getattr(old, "__func__", old) is getattr(new, "__func__", new)
            if not is_same and name_in_session(old) == name:
                raise ScheduleError(
                    f"{name} has been defined again, and {label} still has the old one, so both "
                    "would run. Make a new App, or give the new system another name."
                )
