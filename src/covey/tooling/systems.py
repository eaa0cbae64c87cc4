"""Gives tools systems, their parameters and their runners. It is not public."""

from covey.ecs._core import CommandLog, ResourceArgument, Task, clock, running_system
from covey.ecs.access import Claim
from covey.ecs.parameters import (
    ChannelParameter,
    LocalParameter,
    Parameter,
    QueryParameter,
    ResourceParameter,
)
from covey.ecs.system import SystemFunction, SystemRunner, _plain_function, name_of_system, run_once
from covey.jit.deferral import DeferrableRunner
from covey.resumable import Routine
from covey.resumable.sources import nested_code

__all__ = [
    "ChannelParameter",
    "Claim",
    "CommandLog",
    "DeferrableRunner",
    "LocalParameter",
    "Parameter",
    "QueryParameter",
    "ResourceArgument",
    "ResourceParameter",
    "Routine",
    "SystemFunction",
    "SystemRunner",
    "Task",
    "_plain_function",
    "clock",
    "name_of_system",
    "nested_code",
    "run_once",
    "running_system",
]
