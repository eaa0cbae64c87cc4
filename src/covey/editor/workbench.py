"""The editor's user interface, frame by frame."""

import time

from imgui_bundle import imgui

from covey.editor import theme
from covey.editor.controls import Controls
from covey.editor.dialogs import Dialogs
from covey.editor.display import Display
from covey.editor.editor import Editor
from covey.editor.menus import Menus
from covey.editor.panel import Dock, Panel, mark, places
from covey.editor.panels.assets import AssetsPanel
from covey.editor.panels.console import ConsolePanel
from covey.editor.panels.explain import ExplainPanel
from covey.editor.panels.hierarchy import HierarchyPanel
from covey.editor.panels.inspector import InspectorPanel
from covey.editor.panels.resources import ResourcesPanel
from covey.editor.panels.timeline import TimelinePanel
from covey.editor.panels.viewport import ViewportPanel
from covey.plugin.frames import FRAME_SECONDS
from covey.render import Image
from covey.tooling.rendering import again_after_loss
from covey.tooling.window import read_clipboard, write_clipboard
from covey.window.pacing import Pacer

_RATE = 60.0


class Workbench:
    """It owns the editor and the display, and closes them."""

    def __init__(self, editor: Editor, display: Display) -> None:
        self.editor, self.display = editor, display
        self._context = imgui.create_context()
        imgui.set_current_context(self._context)
        self._set_up_imgui()
        self._controls, self.dialogs = Controls(display), Dialogs(editor)
        self.viewport = ViewportPanel(display, self._controls)
        self.hierarchy = HierarchyPanel(self.viewport)
        self.panels: list[Panel] = [
            self.viewport,
            self.hierarchy,
            AssetsPanel(self.viewport, self.dialogs.open),
            InspectorPanel(),
            ResourcesPanel(),
            ConsolePanel(),
            TimelinePanel(),
            ExplainPanel(),
        ]
        self._menus = Menus(editor, self.dialogs, self.viewport)
        self._pacer, self._last = Pacer(), time.perf_counter()
        self._frames = 0
        editor.on_wait = self._stand_still

    def frame(self) -> None:
        """The game's frame lies outside imgui's, since it may stop and ask for more of those."""
        self.editor.advance()
        self.draw()

    def draw(self) -> None:
        self.lay_out()
        self.display.present()
        if self.display.native is not None:
            self._pacer.wait(_RATE)

    def lay_out(self) -> None:
        """Take the input, run the panels, and do what they ask for."""
        editor, display = self.editor, self.display
        if display.native is not None:
            display.native._poll(with_pads=True, meanwhile=self._frame_while_dragged)
        now = time.perf_counter()
        imgui.set_current_context(self._context)
        self._controls.feed(has_game_focus=self.viewport.has_game_focus)
        imgui.get_io().delta_time = max(now - self._last, 1e-6) if display.native else FRAME_SECONDS
        self._last, self._frames = now, self._frames + 1
        places.clear()
        display.begin_frame()
        imgui.new_frame()
        if ("request_close",) in self._controls.entries:
            self._menus.run_after_typing(self.dialogs.quit)
        self._menus.draw()
        self._dock()
        for panel in self.panels:
            self._draw_panel(panel)
        self.dialogs.draw()
        is_dragging = imgui.is_any_item_active()
        imgui.render()
        editor.run_requests()
        if not is_dragging:
            editor.history.end_gesture()
        name = editor.draft.path.name + "*" * editor.draft.is_changed
        display.window.title = f"{name} - {editor.game.name} - Covey"
        if display.native is not None:
            display.native._follow(display.window)

    def screenshot(self) -> Image:
        def draw_and_read() -> Image:
            if self.display.gpu.is_lost():  # The layout refers to that device's textures.
                self.lay_out()
            return self.display.screenshot()

        imgui.set_current_context(self._context)
        return again_after_loss(draw_and_read)

    def close(self) -> None:
        try:
            self.editor.close()
        finally:
            imgui.destroy_context(self._context)
            self.display.close()

    def _frame_while_dragged(self) -> None:
        """A paused game is left alone: it may stop before a system, and wait there for a click."""
        timeline = self.editor.timeline
        if not (self.editor.app._is_updating or (timeline is not None and timeline.is_paused)):
            self.editor.advance()
        self.draw()

    def _stand_still(self) -> None:
        self.draw()
        if self.dialogs.has_quit and self.editor.timeline is not None:
            self.editor.timeline.step_frame()

    def _set_up_imgui(self) -> None:
        io = imgui.get_io()
        io.config_flags |= imgui.ConfigFlags_.docking_enable
        io.config_drag_click_to_input_text = io.config_windows_move_from_title_bar_only = True
        io.config_error_recovery_enable_assert = io.config_error_recovery_enable_tooltip = False
        io.config_input_trickle_event_queue = False  # InputBacklog divides input among frames.
        theme.apply()
        self.display.begin_frame()
        if (native := self.display.native) is not None:
            glfw, platform = native._glfw, imgui.get_platform_io()
            platform.platform_set_clipboard_text_fn = lambda _, text: write_clipboard(glfw, text)
            platform.platform_get_clipboard_text_fn = lambda _: read_clipboard(glfw)

    def _dock(self) -> None:
        builder, whole = imgui.internal, imgui.get_id("docks")
        if self._frames == 1:
            size = imgui.get_main_viewport().size
            builder.dock_builder_add_node(whole, builder.DockNodeFlagsPrivate_.dock_space)
            builder.dock_builder_set_node_size(whole, size)
            split = builder.dock_builder_split_node_py
            _, right, rest = split(whole, imgui.Dir.right, min(0.3, 350 / size.x))
            _, left, rest = split(rest, imgui.Dir.left, min(0.3, 240 / max(size.x - 350, 1)))
            _, bottom_left, left = split(left, imgui.Dir.down, 0.36)
            _, bottom, center = split(rest, imgui.Dir.down, 0.26)
            nodes = dict(zip(Dock, (center, left, right, bottom_left, bottom), strict=True))
            for panel in self.panels:
                builder.dock_builder_dock_window(panel.title, nodes[panel.dock])
            builder.dock_builder_finish(whole)
        imgui.dock_space_over_viewport(whole)

    def _draw_panel(self, panel: Panel) -> None:
        """A panel that raises must not take unsaved work with it."""
        flags = imgui.WindowFlags_.no_focus_on_appearing | imgui.WindowFlags_.no_collapse
        if panel is self.viewport:
            flags |= imgui.WindowFlags_.no_scrollbar | imgui.WindowFlags_.no_scroll_with_mouse
        is_shown = imgui.begin(panel.title, None, flags)[0]
        mark(f"Tab/{panel.title}")
        if is_shown and self._frames > 1:  # Before that, the docks have no sizes.
            state = imgui.internal.ErrorRecoveryState()
            imgui.internal.error_recovery_store_state(state)
            with self.editor.reporting():
                panel.draw(self.editor)
            imgui.internal.error_recovery_try_to_recover_state(state)
        imgui.end()
