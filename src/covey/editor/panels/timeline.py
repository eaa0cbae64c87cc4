"""The controls of time travel."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from covey.diagnostics import Timeline
from covey.editor.panel import Dock, mark
from covey.editor.theme import ACCENT, DIM, WARNING

if TYPE_CHECKING:
    from covey.editor.editor import Editor

_LIMITS = "Module variables, services and assets stay as they are."


class TimelinePanel:
    title = "Timeline"
    dock = Dock.BOTTOM

    def __init__(self) -> None:
        self._stops_in_engine = False

    def draw(self, editor: Editor) -> None:
        if (timeline := editor.timeline) is None:
            imgui.text_colored(DIM, "Press Play. The game can then be paused, stepped and rewound.")
            return
        frames = timeline.frames
        self._buttons(editor, timeline, frames)
        _slider(editor, timeline, frames)
        imgui.push_text_wrap_pos(0)
        if timeline.next_system is not None:
            schedule, system = timeline.next_system
            imgui.text_colored(ACCENT, f"Next: {system}, in {schedule}")
        elif frames and frames[-1] > timeline.frame:
            imgui.text_colored(ACCENT, f"Playing on drops the frames up to {frames[-1]}.")
        else:
            imgui.text_colored(DIM, "Paused." if timeline.is_paused else "Playing.")
        imgui.same_line()
        memory = f"{timeline.nbytes / 1e6:,.1f} of {timeline.budget / 1e6:,.0f} MB"
        imgui.text_colored(DIM, f"  {len(frames)} frames are kept, in {memory}.")
        if timeline.notice:
            imgui.text_colored(WARNING, timeline.notice)
        imgui.text_colored(DIM, _LIMITS)
        imgui.pop_text_wrap_pos()

    def _buttons(self, editor: Editor, timeline: Timeline, frames: list[int]) -> None:
        now = timeline.frame
        can_go_back = bool(frames) and frames[0] < now
        if _button(icons.ICON_FA_BACKWARD_STEP, "Back", "Show the frame before", can_go_back):
            editor.later(partial(timeline.go_to, now - 1))
        if timeline.is_paused:
            if _button(icons.ICON_FA_PLAY, "Play on", "Go on from this frame"):
                timeline.play()
        elif _button(icons.ICON_FA_PAUSE, "Hold", "Pause the game"):
            timeline.pause()
        if _button(icons.ICON_FA_FORWARD_STEP, "Step frame", "Show the next frame, or else run it"):
            later = [each for each in frames if each > now]
            if later and timeline.next_system is None:
                editor.later(partial(timeline.go_to, later[0]))
            else:
                timeline.step_frame()
        tip = "Run one system, and stop before the next"
        if _button(icons.ICON_FA_SHOE_PRINTS, "Step system", tip, timeline.wait is not None):
            timeline.step_system(engine=self._stops_in_engine)
        _, self._stops_in_engine = imgui.checkbox("Stop in the engine too", self._stops_in_engine)
        mark("Stop in the engine too")


def _button(icon: str, name: str, tip: str, is_enabled: bool = True) -> bool:
    imgui.begin_disabled(not is_enabled)
    is_clicked = imgui.button(f"{icon} {name}", (imgui.get_font_size() * 7, 0))
    imgui.end_disabled()
    mark(name)
    imgui.set_item_tooltip(tip)
    imgui.same_line()
    return is_clicked


def _slider(editor: Editor, timeline: Timeline, frames: list[int]) -> None:
    now = timeline.frame
    first, last = (frames[0], max(frames[-1], now)) if frames else (now, now)
    imgui.begin_disabled(not frames)
    imgui.set_next_item_width(-1)
    has_moved, frame = imgui.slider_int("##frame", now, first, last, "Frame %d")
    imgui.end_disabled()
    mark("Scrub")
    if imgui.is_item_activated():
        timeline.pause()
    if has_moved:
        editor.later(partial(timeline.go_to, frame))
