"""The systems that apply input, and the plugin that adds them."""

from dataclasses import dataclass
from itertools import repeat, starmap

from covey import App, First, FixedFirst, FixedLast, Res, ResMut, Time
from covey.input.clipboard import Clipboard
from covey.input.devices import Devices, InputHistory
from covey.input.gamepads import Gamepads
from covey.input.keyboard import Keyboard
from covey.input.mouse import Mouse
from covey.input.queue import Entry, InputQueue
from covey.input.rewinding import RewoundInput
from covey.plugin import EVERY_MODE

EARLY = -1000
"""The `order` that puts a system before those that give none."""


def apply_input(
    history: ResMut[InputHistory],
    queue: ResMut[InputQueue],
    keyboard: ResMut[Keyboard],
    mouse: ResMut[Mouse],
    pads: ResMut[Gamepads],
    clipboard: ResMut[Clipboard],
    time: Res[Time],
) -> None:
    """Apply all that the InputQueue has, in order. After Ctrl-C, all of it is waiting again."""
    if clipboard._wants_paste and not queue.has_window:  # A window answers after the frame.
        clipboard._wants_paste = False
        queue._waiting.append(("paste", clipboard.text))
    waiting, bulletin = queue._waiting, history.bulletin
    # A restore rewinds the history but not the queue, so either may have something to take down.
    is_settled = bulletin.is_quiet and len(history.moments) == 1
    if is_settled and not (waiting or queue.applied or queue.pressed_button):
        return
    devices = Devices(history, queue, keyboard, mouse, pads, clipboard)
    before, close_requests = devices.state(), queue.close_requests
    entries: list[Entry] = []
    try:
        entries.extend(starmap(waiting.popleft, repeat((), len(waiting))))  # in one native call
        if entries or queue.applied:
            queue.applied = tuple(entries)
        del history.moments[:-1], history.resumed[:]
        bulletin.begin_frame()
        for method, *arguments in entries:
            getattr(devices, method)(*arguments)
        bulletin.revision += len(history.moments) > 1
        devices.show(bulletin.publish(time))
    except KeyboardInterrupt:
        waiting.extendleft(reversed(entries))
        devices.put(before)
        queue.applied, queue.close_requests = (), close_requests
        raise


def show_step_input(
    history: ResMut[InputHistory],
    queue: ResMut[InputQueue],
    keyboard: ResMut[Keyboard],
    mouse: ResMut[Mouse],
    pads: ResMut[Gamepads],
    clipboard: ResMut[Clipboard],
) -> None:
    """Within a fixed step, "just" means since the last step."""
    if not history.bulletin.is_quiet:
        Devices(history, queue, keyboard, mouse, pads, clipboard).show(
            history.bulletin.begin_step()
        )


def show_frame_input(
    history: ResMut[InputHistory],
    queue: ResMut[InputQueue],
    keyboard: ResMut[Keyboard],
    mouse: ResMut[Mouse],
    pads: ResMut[Gamepads],
    clipboard: ResMut[Clipboard],
) -> None:
    if not history.bulletin.is_quiet:
        Devices(history, queue, keyboard, mouse, pads, clipboard).show(history.bulletin.frame)


@dataclass(frozen=True)
class InputPlugin:
    """Adds Keyboard, Mouse, Gamepads, Clipboard and their InputQueue. It needs no window."""

    def build(self, app: App) -> None:
        """Add the resources of the devices, and the systems that apply the InputQueue."""
        shown = (InputQueue, Keyboard, Mouse, Gamepads, Clipboard)
        for kind in (InputHistory, *shown):
            if not app.world.has_resource(kind):
                app.insert_resource(kind())
        app.world.add_extension(RewoundInput(app.world))
        for schedule, system in ((First, apply_input), (FixedFirst, show_step_input)):
            app.add_systems(
                schedule, system, before_readers_of=shown, order=EARLY, modes=EVERY_MODE
            )
        app.add_systems(
            FixedLast, show_frame_input, after_readers_of=shown, order=-EARLY, modes=EVERY_MODE
        )
