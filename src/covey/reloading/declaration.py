"""What a game's code asks for: of an app as it is loaded, or of a scene."""

from dataclasses import dataclass, field
from typing import Any

from covey import App, Subscription, SystemSet
from covey.plugin import WorldExtension
from covey.reloading.first_values import FirstValues
from covey.scene import SceneBuilder
from covey.tooling.schedules import Additions, OptionSource, ScheduleLabel, Services, SystemEntry

Sets = dict[SystemSet, list[OptionSource]]
Hooks = dict[str, list[Any]]
"""An app's frame wrappers and callbacks, by the method that adds them."""


def hooks_of_app(app: App) -> Hooks:
    return {
        "wrap_frame": app._wrappers.all,
        "on_frame_start": app._frame.before_states,
        "on_close": app._on_close,
    }


@dataclass
class DeclaredContents:
    systems: dict[ScheduleLabel, Additions]
    resources: dict[type, Any]
    services: Services
    subscriptions: list[Subscription]
    sets: dict[ScheduleLabel, Sets] = field(default_factory=dict)
    hooks: Hooks = field(default_factory=dict)
    extensions: dict[type, WorldExtension] = field(default_factory=dict)
    first_values: dict[type | SystemEntry, FirstValues] = field(default_factory=dict)
    """Those from before any frame: of resources and extensions by class, and of instances."""

    @property
    def entries(self) -> list[SystemEntry]:
        return [entry for added in self.systems.values() for entry in added.entries]

    @classmethod
    def of_app(cls, app: App) -> "DeclaredContents":
        schedules = app._schedules.by_label
        return cls(
            {label: Additions(s.entries[:], s.chains[:]) for label, s in schedules.items()},
            {kind: slot.value for kind, slot in app.world._slots.items() if slot.value is not None},
            app._schedules.services,
            app.world._observers.subscriptions(),
            {label: {k: v[:] for k, v in s.sets.items()} for label, s in schedules.items()},
            {method: hooks[:] for method, hooks in hooks_of_app(app).items()},
            dict(app.world._extensions),
        )

    @classmethod
    def of_scene(cls, scene: SceneBuilder) -> "DeclaredContents":
        resources = {type(each): each for each in scene._resources}
        return cls(scene._systems, resources, scene._services, scene._subscriptions)
