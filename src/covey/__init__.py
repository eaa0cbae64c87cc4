"""Covey, an entity-component-system game engine: write the obvious loop, and it runs like C."""

from covey.app.app import App, Plugin
from covey.app.exit import AppExit
from covey.app.profiler import Profiler
from covey.app.runners import Headless
from covey.defaults import DefaultPlugins
from covey.ecs._core import EventReader, EventWriter, Query, Removed
from covey.ecs.batches import batch
from covey.ecs.changes import is_added, is_changed
from covey.ecs.commands import Commands
from covey.ecs.entity import Entity
from covey.ecs.errors import (
    AccessError,
    AssetError,
    CompileError,
    CoveyError,
    DeadEntityError,
    MissingComponentError,
    MissingResourceError,
    QueryError,
    SceneError,
    ScheduleError,
)
from covey.ecs.external import external
from covey.ecs.fields import Array, f32, field, i8, i16, i32, u8, u16, u32
from covey.ecs.observers import OnAdd, OnLoad, OnRemove
from covey.ecs.parameters import Local, Res, ResMut
from covey.ecs.query_spec import Added, Changed, Mut, Or, With, Without
from covey.ecs.records import ChildOf, Component, Event, Name, Resource
from covey.ecs.relations import Related
from covey.ecs.snapshot import Snapshot
from covey.ecs.subscription import Subscription
from covey.ecs.world import World
from covey.jit.decorator import compiled
from covey.math import Color, Quat, Vec2, Vec3
from covey.schedule.class_systems import Attached, System
from covey.schedule.conditions import (
    any_of,
    any_with,
    in_state,
    not_,
    on_event,
    on_timer,
    resource_changed,
    resource_exists,
)
from covey.schedule.coroutine_handle import CoroutineHandle, current_coroutine
from covey.schedule.coroutines import Coroutines
from covey.schedule.labels import (
    First,
    FixedFirst,
    FixedLast,
    FixedUpdate,
    Last,
    LateUpdate,
    OnEnter,
    OnExit,
    OnTransition,
    PostUpdate,
    PreRender,
    PreUpdate,
    Schedule,
    Startup,
    Update,
)
from covey.schedule.modes import Mode
from covey.schedule.options import SystemSet, chain, system
from covey.schedule.random import Random
from covey.schedule.states import DespawnOnExit, State
from covey.schedule.time import Time
from covey.schedule.timer import Timer
from covey.schedule.waits import wait_frames, wait_seconds, wait_until

__all__ = [
    "AccessError",
    "Added",
    "App",
    "AppExit",
    "Array",
    "AssetError",
    "Attached",
    "Changed",
    "ChildOf",
    "Color",
    "Commands",
    "CompileError",
    "Component",
    "CoroutineHandle",
    "Coroutines",
    "CoveyError",
    "DeadEntityError",
    "DefaultPlugins",
    "DespawnOnExit",
    "Entity",
    "Event",
    "EventReader",
    "EventWriter",
    "First",
    "FixedFirst",
    "FixedLast",
    "FixedUpdate",
    "Headless",
    "Last",
    "LateUpdate",
    "Local",
    "MissingComponentError",
    "MissingResourceError",
    "Mode",
    "Mut",
    "Name",
    "OnAdd",
    "OnEnter",
    "OnExit",
    "OnLoad",
    "OnRemove",
    "OnTransition",
    "Or",
    "Plugin",
    "PostUpdate",
    "PreRender",
    "PreUpdate",
    "Profiler",
    "Quat",
    "Query",
    "QueryError",
    "Random",
    "Related",
    "Removed",
    "Res",
    "ResMut",
    "Resource",
    "SceneError",
    "Schedule",
    "ScheduleError",
    "Snapshot",
    "Startup",
    "State",
    "Subscription",
    "System",
    "SystemSet",
    "Time",
    "Timer",
    "Update",
    "Vec2",
    "Vec3",
    "With",
    "Without",
    "World",
    "any_of",
    "any_with",
    "batch",
    "chain",
    "compiled",
    "current_coroutine",
    "external",
    "f32",
    "field",
    "i8",
    "i16",
    "i32",
    "in_state",
    "is_added",
    "is_changed",
    "not_",
    "on_event",
    "on_timer",
    "resource_changed",
    "resource_exists",
    "system",
    "u8",
    "u16",
    "u32",
    "wait_frames",
    "wait_seconds",
    "wait_until",
]
