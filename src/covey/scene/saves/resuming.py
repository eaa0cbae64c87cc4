"""Letting a loaded game go on, once the app has the systems that the saved one had.

A save of a running game has all the entities that Startup made, but none of its observers and
assets. So in an app that has not started, Startup runs while the loaded game is set aside.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from covey import World
from covey.app.frame import FrameRunner
from covey.plugin import Rewindable, raise_first
from covey.scene.loading.payload import Payload
from covey.scene.loading.replacing import emptied
from covey.scene.saves.logic_reader import LogicReader
from covey.scene.saves.startup_rerun import rerun_startup
from covey.scene.saves.substitution import substitute

Announce = Callable[[list[Exception]], None]
_Captured = tuple[LogicReader | None, Announce | None, list[type] | None]


class Resumption(Rewindable):
    """What is left to do of a world's last load."""

    def __init__(self) -> None:
        self.pending: LogicReader | None = None
        self.is_scene_due: Callable[[], bool] = lambda: False
        """Whether the systems of the loaded game's scene have yet to be added."""
        self.with_due_scene: Callable[[], AbstractContextManager[None]] = nullcontext
        """Within it, the app lists the systems of a scene that a restore has brought back."""
        self._announce: Announce | None = None
        self._guarded: Callable[[str, Callable[[], None]], object] = lambda _, step: step()
        self._resources: list[type] | None = None  # those of a save that Startup is not to change

    @property
    def owes_announcement(self) -> bool:
        """Whether the observers have yet to hear of the loaded entities."""
        return self._announce is not None

    def begin(
        self, world: World, payload: Payload, announce: Announce, errors: list[Exception]
    ) -> None:
        """The payload has just replaced the world. `announce` tells the observers of it."""
        frame: FrameRunner | None = world.find_extension(FrameRunner)
        self.pending, self._announce = payload.logic, announce
        if not payload.is_of_running_game:
            self._finish(errors)
        elif frame is None:  # No app has the systems. Their state is kept for the next save.
            self._announce = None
            announce(errors)
        elif frame.owes_start_up and not world._is_setting_up:
            self._resources = [*payload.resource_types, *payload.absent]
        elif frame.is_bound and not self.is_scene_due():
            self._finish(errors)
        elif self.pending is not None:
            self.pending.put_systems()
        else:
            self._finish(errors)
        if frame is not None and self.go_on not in frame.before_states:
            frame.before_states.append(self.go_on)
            frame.before_start = lambda: self._before_start(world, frame)
            self._guarded = frame._schedules.guarded

    def go_on(self) -> None:
        """Finish the load as a frame begins."""
        if self._announce is not None and not self.is_scene_due():
            self._guarded("Loading", self._finish_or_raise)

    def _finish_or_raise(self) -> None:
        errors: list[Exception] = []
        self._finish(errors)
        raise_first(errors)

    def _finish(self, errors: list[Exception]) -> None:
        pending, self.pending = self.pending, None
        announce, self._announce = self._announce, None
        if pending is not None:
            pending.put_rest()
        if announce is not None:
            announce(errors)
        if pending is not None and pending.world._stray_commands:
            try:
                pending.world._apply_stray_commands()
            except Exception as error:
                errors.append(error)

    def _before_start(self, world: World, frame: FrameRunner) -> None:
        self._start_up_aside(world, frame)
        if self.pending is not None and self.pending.logic.unentered and frame.is_bound:
            self.go_on()  # The systems of their OnEnter are about to run.

    def _start_up_aside(self, world: World, frame: FrameRunner) -> None:
        kinds, self._resources = self._resources, None
        if kinds is None:
            return

        def start_up() -> None:
            with emptied(world, Payload("", 1, [])):
                pass
            frame.start_up()

        pending = self.pending
        try:
            replaced = rerun_startup(world, start_up, kinds.__contains__)
        finally:
            self._resources = None
        if pending is not None and replaced:
            objects, later = pending.decoder.objects, {id(old): new for old, new in replaced}
            objects |= {n: later[id(each)] for n, each in objects.items() if id(each) in later}
            substitute(world, later, [])

    def capture(self) -> _Captured:
        return self.pending, self._announce, self._resources

    def objects(self) -> dict[str, object]:
        if (pending := self.pending) is None:
            return {}
        game = pending.game
        state: Any = pending.decoder.objects, game.references, pending.done
        return {"a loaded game": state}

    def rewind(self, captured: _Captured | None) -> None:
        self.pending, self._announce, self._resources = captured or (None, None, None)
