"""Gives tools apps, their schedules and their failure policies. It is not public."""

from collections.abc import Iterator

from covey.app.app import App
from covey.app.failures import POLICIES, STRIKES, Failure, failures_of, isolate, raise_first
from covey.app.frame_wrappers import WrapperDepth
from covey.app.lifetimes import hooks_of
from covey.app.profiler import Span
from covey.app.recording import Marker
from covey.app.schedules import Schedules
from covey.app.services import Services
from covey.app.tracing import Tracer
from covey.app.workers import core_count
from covey.schedule.additions import Additions
from covey.schedule.class_systems import Instances
from covey.schedule.conditions import _ChangeOf, is_pure
from covey.schedule.entry import Condition, OptionSource, SystemEntry, key_of
from covey.schedule.labels import STEP, ScheduleLabel, StateLabel
from covey.schedule.plan import SchedulePlan
from covey.schedule.removal import retire_arguments
from covey.schedule.schedule import ScheduledSystems
from covey.schedule.state_transfer import (
    hand_down,
    hand_down_conditions,
    paired,
    paired_entries,
    runners_of,
)

__all__ = [
    "POLICIES",
    "STEP",
    "STRIKES",
    "Additions",
    "Condition",
    "Failure",
    "Instances",
    "Marker",
    "OptionSource",
    "ScheduleLabel",
    "SchedulePlan",
    "ScheduledSystems",
    "Schedules",
    "Services",
    "Span",
    "StateLabel",
    "SystemEntry",
    "Tracer",
    "WrapperDepth",
    "_ChangeOf",
    "core_count",
    "entries_of",
    "failures_of",
    "hand_down",
    "hand_down_conditions",
    "hooks_of",
    "is_pure",
    "isolate",
    "key_of",
    "paired",
    "paired_entries",
    "raise_first",
    "retire_arguments",
    "runners_of",
    "with_sub_apps",
]


def entries_of(schedules: Schedules) -> list[SystemEntry]:
    """Return the entry of each system that was added to one of these schedules."""
    return [entry for each in schedules.by_label.values() for entry in each.entries]


def with_sub_apps(app: App) -> Iterator[App]:
    """Yield the app and all below it, with sub-apps in the order of their names."""
    yield app
    for name in sorted(app._sub_apps):
        yield from with_sub_apps(app.sub_app(name))
