"""The plugin that keeps one `Actions[...]` up to date."""

import enum
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic

from covey import App, First, FixedFirst, FixedLast, Res, ResMut, Time
from covey.input.actions import A, Actions
from covey.input.bindings import Binding
from covey.input.controls import checked_pad
from covey.input.devices import InputHistory
from covey.input.plugin import EARLY, InputPlugin, apply_input
from covey.plugin import EVERY_MODE, wrong_type


@dataclass(frozen=True)
class ActionsPlugin(Generic[A]):
    """Adds `Actions[actions]`, with one binding or a list of them for each action.

    With a `pad`, only that gamepad counts. Give each player an Enum and a plugin of their own.
    """

    actions: type[A]
    bindings: Mapping[A, Binding | Iterable[Binding]] = field(default_factory=dict)
    pad: int | None = None

    def build(self, app: App) -> None:
        """Add the Actions resource, and the systems that update it from the devices."""
        if not (isinstance(self.actions, type) and issubclass(self.actions, enum.Enum)):
            advice = "Write ActionsPlugin(Act, {Act.JUMP: Key.SPACE})."
            raise wrong_type("ActionsPlugin", "an Enum class", self.actions, advice)
        kind: Any = Actions.__class_getitem__(self.actions)
        if app.world.has_resource(kind):
            raise ValueError(f"The app has {kind.__name__} already. To change it, call rebind().")
        actions = kind(_pad=None if self.pad is None else checked_pad(self.pad))
        for action, bindings in self.bindings.items():
            actions.rebind(action, bindings)
        app.require_plugin(InputPlugin)
        app.insert_resource(actions)
        follow, begin_step, end_step = _systems_for(kind)
        early: Any = {"before_readers_of": kind, "order": EARLY, "modes": EVERY_MODE}
        app.add_systems(First, follow, after=apply_input, **early)
        app.add_systems(FixedFirst, begin_step, **early)
        app.add_systems(FixedLast, end_step, after_readers_of=kind, order=-EARLY, modes=EVERY_MODE)


def _systems_for(kind: Any) -> list[Callable[..., None]]:
    def update_actions(actions: Actions[Any], history: Res[InputHistory], time: Res[Time]) -> None:
        bulletin, revision = actions._bulletin, history.bulletin.revision
        has_changes = bulletin.revision != revision or actions._is_rebound
        if has_changes or not bulletin.is_quiet:
            bulletin.revision = -1  # If Ctrl-C comes now, the next frame has changes too.
            bulletin.begin_frame()
            if has_changes:
                actions._follow(history.moments, history.resumed)
            actions._show(bulletin.publish(time))
            bulletin.revision = revision

    def show_step_actions(actions: Actions[Any]) -> None:
        if not actions._bulletin.is_quiet:
            actions._show(actions._bulletin.begin_step())

    def show_frame_actions(actions: Actions[Any]) -> None:
        if not actions._bulletin.is_quiet:
            actions._show(actions._bulletin.frame)

    systems: list[Callable[..., None]] = [update_actions, show_step_actions, show_frame_actions]
    suffix = f"[{kind._enum.__name__}]"
    for system in systems:
        system.__annotations__["actions"] = ResMut[kind]  # type: ignore[misc]
        system.__qualname__ = system.__name__ = system.__name__ + suffix
    return systems
