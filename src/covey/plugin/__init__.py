"""What the authors of plugins need beyond `covey` itself. Covey's own features use only this."""

from covey.app.frame_wrappers import FrameWrapper, RunFrame
from covey.app.output_files import replacing
from covey.app.thumbnails import Thumbnails
from covey.ecs._core import ResourceSlot, check_writable, field_values, read_field
from covey.ecs.changes import set_untracked
from covey.ecs.cloning.cloner import Cloner
from covey.ecs.entity import EntityLike
from covey.ecs.epochs import Rewindable
from covey.ecs.errors import raise_first
from covey.ecs.extensions import WorldExtension
from covey.ecs.records import Nested
from covey.plugin.storage import (
    component_types,
    resource_slot,
    resource_types,
    spawn_order,
    track_changes,
    track_spawn_order,
)
from covey.reflect.errors import did_you_mean, wrong_type
from covey.reflect.errors import shown as describe_value
from covey.schedule.coroutine_handle import game_time, next_run
from covey.schedule.modes import EVERY_MODE
from covey.schedule.time import TIME_TOLERANCE

__all__ = [
    "EVERY_MODE",
    "TIME_TOLERANCE",
    "Cloner",
    "EntityLike",
    "FrameWrapper",
    "Nested",
    "ResourceSlot",
    "Rewindable",
    "RunFrame",
    "Thumbnails",
    "WorldExtension",
    "check_writable",
    "component_types",
    "describe_value",
    "did_you_mean",
    "field_values",
    "game_time",
    "next_run",
    "raise_first",
    "read_field",
    "replacing",
    "resource_slot",
    "resource_types",
    "set_untracked",
    "spawn_order",
    "track_changes",
    "track_spawn_order",
    "wrong_type",
]
