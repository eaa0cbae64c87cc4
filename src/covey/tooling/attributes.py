"""The underscore attributes that tools read, write or replace, by the class that defines them.

Whoever changes one of these must change the tools too. The tests fail if a tool uses an attribute
that is missing here, or if one that is here is gone or unused. The list is not public.
"""

__all__ = ["USED_BY_TOOLS"]

USED_BY_TOOLS = {
    # The world
    "World": (
        "_all_extensions _event_queues _extensions _hooks _layout _local_slots _marker "
        "_matcher_for _observers _one_offs _queue_for _queues _rewindables _slots _snapshots "
        "_systems"
    ),
    "WorldExtension": "_after_load",
    "Storage": (
        "_check_idle _has _has_ended _is_tracked _required_by _reserve_batch _spawn_reserved "
        "_take_plainly _tick"
    ),
    "StorageLookup": "_is_shared _stores _tables",
    "Structure": "_births _born",
    "Commands": "_waiting_inserts",
    "CoveyError": "_system",
    "EventChannel": "_origin _position",
    "Handle": "_of_path",
    "Hooks": "_moves",
    "Observers": "_world",
    "Query": "_origin",
    "Snapshot": "_recorded",
    "Subscription": "_rank _runner _terms",
    # Values
    "Encoder": "_encode",
    "Fields": "_aliases",
    # Apps and schedules
    "App": (
        "_exit_code _frame _is_closed _is_to_close _is_updating _last_update _on_close _parent "
        "_plugins _root _runner _schedules _set_threads _stop_at_first_error _sub_apps _workers "
        "_wrappers"
    ),
    "FrameRunner": "_check_states _fixed_hz _states",
    "FrameWrappers": "_chain",
    "Profiler": "_listen",
    "Random": "_drawn",
    "ScheduledSystems": "_default_modes",
    "Schedules": "_in_order _world",
    "Services": "_provided",
    "State": "_enum",
    "Time": "_steps",
    "WorldScripts": "_groups",
    # Assets and scenes
    "AssetServer": (
        "_ask_for _catalogue _choose_ids _choose_unused _close _count _entry_of _publish _watcher"
    ),
    "Files": "_users",
    "Migrator": "_column _fields_of _plain",
    "SceneBuilder": (
        "_files _handlers _name _observers _resources _services _subscriptions _systems"
    ),
    "Scenes": "_current _names _next",
    # Features
    "Actions": "_bindings _enum",
    "Audio": "_choose_progress _is_heard",
    "Camera3D": "_extent _origin _plugin _right _up",
    "Gpu": "_ignoring_loss",
    "Image": "_encoded",
    "InheritedVisibility": "_layers _shift",
    "InputQueue": "_waiting",
    "Map": "_corner",
    "MapMember": "_marks_spawned",
    "MapObject": "_outline",
    "ModelMember": "_marks_spawned",
    "NativeWindow": "_destroy _follow _glfw _known _poll _refresh_rate _show",
    "RenderFrame": "_basis _screen",
    "Renderer": "_always_draws _extract _gpu _started",
    "SpriteRenderer": "_pictures",
    "View": "_target",
}
