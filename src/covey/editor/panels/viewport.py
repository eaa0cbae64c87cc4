"""The picture of the scene, and what the mouse does in it."""

from __future__ import annotations

import copy
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from covey import Entity, Mode, Vec2, Vec3
from covey.editor import theme, widgets
from covey.editor.controls import Controls, Relay
from covey.editor.display import Display
from covey.editor.model import poses
from covey.editor.panel import Dock, mark
from covey.editor.view import overlays
from covey.editor.view.game_view import GameView
from covey.editor.view.handles import ALL, DragStart, MoveTool, Pivot, RotateTool, ScaleTool, Tool
from covey.editor.view.picking import choices_among, entities_at
from covey.editor.view.screen_mapping import Points, ScreenMappings
from covey.input import InputQueue
from covey.scene import Scene
from covey.tooling.window import serve_clipboard
from covey.transform import Transform
from covey.window import Window

if TYPE_CHECKING:
    from covey.editor.editor import Editor

_BUTTONS = (
    imgui.ButtonFlags_.mouse_button_left
    | imgui.ButtonFlags_.mouse_button_right
    | imgui.ButtonFlags_.mouse_button_middle
)
_TOOL_ICONS = icons.ICON_FA_UP_DOWN_LEFT_RIGHT, icons.ICON_FA_ROTATE, icons.ICON_FA_MAXIMIZE
TOOL_KEYS = "WER"


@dataclass
class _Drag:
    tool: Tool
    grip: int
    pivot: Pivot
    mouse: Points
    starts: dict[Entity, DragStart]


class ViewportPanel:
    title, dock = "Viewport", Dock.CENTER

    def __init__(self, display: Display, controls: Controls) -> None:
        self.tools: list[Tool] = [MoveTool(), RotateTool(), ScaleTool()]
        self.tool = self.tools[0]
        self.game_view = GameView()
        self.mappings: ScreenMappings | None = None
        self.snaps, self.shows_grid, self.uses_camera = False, True, True
        self.has_game_focus = False
        """Keys go to the game."""
        self._display, self._controls, self._relay = display, controls, Relay()
        self._icons, self._outlines = overlays.Icons(), overlays.Outlines()
        self._mode = Mode.EDIT
        self._drag: _Drag | None = None
        self._low, self._size = Vec2(), Vec2(1, 1)

    @property
    def middle(self) -> Vec3:
        """The point of the world that it looks at."""
        if self.mappings is None:
            return Vec3()
        return _rounded(self.mappings.world.point_at(self._low + self._size / 2))

    def frame_selection(self, editor: Editor) -> None:
        selected = [each for each in editor.all_selected if editor.world.has(each, Transform)]
        if self.mappings is None or self.game_view.camera is None or not selected:
            return
        points = [
            corners for _, corners in self._outlines.of(editor.preview, self.mappings, selected)
        ]
        points += [poses.matrix_of(editor.world, each)[None, :3, 3] for each in selected]
        low, high = np.vstack(points).min(axis=0), np.vstack(points).max(axis=0)
        if np.isfinite([low, high]).all():
            middle, reach = Vec3(*((low + high) / 2).tolist()), Vec3(*((high - low) / 2).tolist())
            self.game_view.camera.frame(middle, reach, self._size)

    def draw(self, editor: Editor) -> None:
        if Mode.PLAY in (editor.mode, self._mode) and editor.mode is not self._mode:
            self.uses_camera, self._drag = editor.mode is not Mode.PLAY, None
            imgui.set_window_focus()
        self._mode = editor.mode
        self._draw_tools()
        room, at = imgui.get_content_region_avail(), imgui.get_cursor_screen_pos()
        self._low, self._size = Vec2(at.x, at.y), Vec2(max(room.x, 1), max(room.y, 1))
        paint, high = imgui.get_window_draw_list(), self._low + self._size
        paint.add_rect_filled(at, (high.x, high.y), theme.packed(theme.BACKDROP))
        if (shown := self._draw_picture(editor, paint)) is None:
            widgets.note(editor.problem or "This game draws nothing. Add DefaultPlugins() to it.")
            return
        imgui.invisible_button("picture", (self._size.x, self._size.y), _BUTTONS)
        mark("Viewport")
        assert self.mappings is not None
        paint.push_clip_rect(at, (high.x, high.y), True)
        is_running = editor.timeline is not None and not editor.timeline.is_paused
        self._pass_input(editor, shown, is_running and imgui.is_window_focused())
        if self.uses_camera:
            self._navigate()
            if self.shows_grid and self.mappings.world.lens is None:
                overlays.draw_grid(paint, self.mappings.world, self._low, high, self.tools[0].snap)
            overlays.draw_cameras(paint, editor.world, self.mappings.world)
            self._icons.draw(paint, editor.preview, self.mappings.world)
        if self.uses_camera or not is_running:
            overlays.draw_boxes(
                paint, self._outlines.of(editor.preview, self.mappings, editor.all_selected)
            )
            self._point(editor, paint, self.mappings)
        paint.pop_clip_rect()

    def _draw_tools(self) -> None:
        for tool, icon, key in zip(self.tools, _TOOL_ICONS, TOOL_KEYS, strict=True):
            if widgets.toggle(tool.label, icon, f"{tool.label} ({key})", tool is self.tool):
                self.tool = tool
            imgui.same_line(0, 2)
        imgui.same_line(0, 14)
        tip = "Snap to steps. Holding Ctrl does the opposite."
        self.snaps ^= widgets.toggle("Snap", icons.ICON_FA_MAGNET, tip, self.snaps)
        imgui.same_line(0, 2)
        imgui.set_next_item_width(52)
        step = imgui.drag_float("##step", self.tool.snap, 0.05, 0.001, 1e4, "%.4g")[1]
        self.tool.snap = step if 0.001 <= step <= 1e4 else self.tool.snap
        widgets.tooltip(f"The step that {self.tool.label} snaps to")
        imgui.same_line(0, 14)
        self.shows_grid ^= widgets.toggle("Grid", icons.ICON_FA_BORDER_ALL, "Grid", self.shows_grid)
        imgui.same_line(0, 2)
        label, tip = f"{icons.ICON_FA_VIDEO}  Game view", "Look through the game's cameras"
        self.uses_camera ^= widgets.toggle("Game view", label, tip, not self.uses_camera)

    def _draw_picture(self, editor: Editor, paint: imgui.ImDrawList) -> tuple[Vec2, Vec2] | None:
        """Returns its corner and its size."""
        scale, texture = self._display.window.scale_factor, None
        width, height = (max(1, round(each * scale)) for each in self._size)
        with editor.reporting():
            texture = self.game_view.draw(
                editor.app, (width, height), scale, uses_camera=self.uses_camera
            )
        if texture is None or not self.game_view.views:
            self.mappings, self.has_game_focus = None, False
            return None
        size = Vec2(*texture.size) / self.game_view.density
        low = self._low + Vec2(*(round(each * scale / 2) for each in self._size - size)) / scale
        paint.add_image(
            self._display.show(texture), (low.x, low.y), (low.x + size.x, low.y + size.y)
        )
        is_first, self.mappings = (
            not self.mappings,
            ScreenMappings(self.game_view.views, low, self.game_view.density),
        )
        if is_first and self.mappings.world.lens is not None:
            self.tools[0].snap = 0.5  # A unit is a metre, and not a pixel.
        return low, size

    def _pass_input(self, editor: Editor, shown: tuple[Vec2, Vec2], is_due: bool) -> None:
        self.has_game_focus = is_due and not imgui.get_io().want_text_input
        queue = editor.world.resource(InputQueue)
        if self.has_game_focus:
            scale = editor.world.resource(Window).width / shown[1].x
            hovered = imgui.is_item_hovered() and not self.uses_camera
            self._relay.relay(self._controls.game_entries, queue, shown[0], scale, hovered)
            if self._display.native is not None:
                serve_clipboard(self._display.native._glfw, editor.world)
        else:
            self._relay.release_all(queue)

    def _navigate(self) -> None:
        io, camera = imgui.get_io(), self.game_view.camera
        assert camera is not None
        moved = Vec2(io.mouse_delta.x, io.mouse_delta.y)
        if imgui.is_item_active() and not imgui.is_item_activated():
            if imgui.is_mouse_down(2) or (imgui.is_mouse_down(0) and io.key_alt):
                camera.pan(moved, self._size)
            elif imgui.is_mouse_down(1):
                camera.turn(moved, self._size)
        if imgui.is_item_hovered() and io.mouse_wheel and self._drag is None:
            offset = Vec2(io.mouse_pos.x, io.mouse_pos.y) - self._low - self._size / 2
            camera.zoom(1.2 ** max(-20.0, min(io.mouse_wheel, 20.0)), offset)

    def _point(self, editor: Editor, paint: imgui.ImDrawList, mappings: ScreenMappings) -> None:
        io, pivot = imgui.get_io(), self._pivot(editor, mappings)
        pixel, mouse = Vec2(io.mouse_pos.x, io.mouse_pos.y), np.array(tuple(io.mouse_pos))
        is_hovered = imgui.is_item_hovered() and not io.key_alt
        grip = self.tool.grip_at(pivot, mouse) if pivot and is_hovered else None
        if pivot is not None:
            self.tool.draw(paint, pivot, self._drag.grip if self._drag else grip)
        if pivot is not None and is_hovered and imgui.is_mouse_clicked(0):
            editor.later(lambda: self._grab(editor, mappings, pivot, grip, mouse))
        has_moved = io.mouse_drag_max_distance_sqr[0] >= 9
        if (drag := self._drag) is not None and has_moved:
            path, snaps = (drag.mouse, mouse), self.snaps != io.key_ctrl
            values = {
                entity: drag.tool.dragged(drag.pivot, drag.grip, path, start, snaps)
                for entity, start in drag.starts.items()
            }
            editor.later(lambda: editor.edits.set_fields(Transform, values, drag.tool.label))
        if not imgui.is_mouse_down(0):
            self._drag = None
        if (
            is_hovered
            and imgui.is_item_deactivated()
            and imgui.is_mouse_released(0)
            and not has_moved
        ):
            choices = self._choices(editor, mappings, pixel)
            is_again = editor.selected in choices and not io.key_ctrl
            at = choices.index(editor.selected) + 1 if is_again and editor.selected else 0
            editor.select(choices[at % len(choices)] if choices else None, toggles=io.key_ctrl)
        if (
            (asset := widgets.dropped("asset"))
            and asset.kind is Scene
            and not editor.preview.is_playing
        ):
            place = _rounded(mappings.world.point_at(pixel))
            editor.later(lambda: editor.scene_edits.instantiate(asset.file, place))

    def _choices(self, editor: Editor, mappings: ScreenMappings, pixel: Vec2) -> list[Entity]:
        marked = self._icons.at(pixel) if self.uses_camera else []
        return choices_among(editor.preview, marked + entities_at(editor.world, mappings, pixel))

    def _pivot(self, editor: Editor, mappings: ScreenMappings) -> Pivot | None:
        entity = editor.selected
        if entity is None or not (editor.world.has(entity, Transform) and editor.can_edit(entity)):
            return None
        mapping, shift = mappings.of(editor.world, entity)
        pivot = Pivot(mapping, poses.matrix_of(editor.world, entity), shift)
        return pivot if np.isfinite(pivot.at).all() and np.isfinite(pivot.placed).all() else None

    def _grab(
        self,
        editor: Editor,
        mappings: ScreenMappings,
        pivot: Pivot,
        grip: int | None,
        mouse: Points,
    ) -> None:
        """Beside the handles, what is selected can be moved by its picture."""
        world, tool = editor.world, self.tool
        if grip is None:
            if set(self._choices(editor, mappings, Vec2(*mouse))).isdisjoint(editor.all_selected):
                return
            tool, grip = self.tools[0], ALL
        movable = [e for e in editor.all_selected if world.has(e, Transform) and editor.can_edit(e)]
        if not editor.preview.is_playing:
            editor.scene_edits.settle(movable)
            pivot = self._pivot(editor, mappings) or pivot
        starts = {
            each: DragStart(
                copy.copy(world.get(each, Transform)),
                poses.matrix_of(world, each),
                poses.into_space_of(world, poses.parent_of(world, each)),
            )
            for each in poses.topmost(world, movable)
        }
        self._drag = _Drag(tool, grip, pivot, mouse, starts)


def _rounded(at: Vec3) -> Vec3:
    return Vec3(*(round(each, 1) for each in at))
