"""What one view has on the GPU. It is kept from frame to frame, and only changes are sent."""

from __future__ import annotations

import struct
from typing import TYPE_CHECKING

import numpy as np

from covey.render import Gpu, View
from covey.render.drawing import MAX_STORAGE_BYTES, ErrorReporter, GrowingBuffer
from covey.sprite._batch import SpriteBatch
from covey.sprite.buffers import QuadBuffers
from covey.sprite.camera_motion import MovingAlong
from covey.sprite.gizmos import parts_of_gizmos
from covey.sprite.quads import CONSTANTS, QUAD

if TYPE_CHECKING:
    import wgpu

_VIEW = struct.Struct("11f4I4x4f")
_NO_PAGE = CONSTANTS["MOST_PAGES"] + 1
_MARGIN = 2.0  # Smooth edges and glyphs reach a little beyond their boxes.


class SpriteView:
    _view: View

    def __init__(self, gpu: Gpu, errors: ErrorReporter) -> None:
        self.behind: list[QuadBuffers] = []
        """The camera's background, if it has one."""
        self.in_front: list[QuadBuffers] = []
        """Those of the entities and the gizmos that have something to draw."""
        self.entities, self._background, self._gizmos = (QuadBuffers(gpu, errors) for _ in range(3))
        self._axes_by_slot = GrowingBuffer("STORAGE")
        self._aimed_at: tuple[object, ...] = ()
        self._uploaded: tuple[object, ...] = ()

    def aim(self, view: View, own_page: int | None) -> None:
        if (view, own_page) == self._aimed_at:
            return
        self._view, self._aimed_at = view, (view, own_page)
        projection = view.projection
        reach = projection.reach(_MARGIN)
        sight = {
            "x": projection.origin[0],
            "y": projection.origin[1],
            "reach_x": reach[0],
            "reach_y": reach[1],
            "shift_x": projection.shift[0],
            "shift_y": projection.shift[1],
            "pixels_per_unit": projection.pixels_per_unit(),
            "layers": view.layers,
            "own_page": own_page or _NO_PAGE,
        }
        self.entities.draw_list.aim(sight)
        self.behind = [self._background] if view.background.a > 0 else []
        if self.behind:
            part = np.zeros(1, QUAD)
            part["color"] = np.clip(tuple(view.background), 0, 1)
            part["flags"] = CONSTANTS["BACKGROUND"]
            self._background.draw_list.show(part.tobytes())

    def update(
        self,
        batch: SpriteBatch,
        shared: tuple[wgpu.GPUBuffer, ...],
        gizmos: np.ndarray | None,
        time: float,
        light_map: wgpu.GPUTextureView | None,
        moving_along: MovingAlong,
    ) -> None:
        view = self._view
        has_gizmos = gizmos is not None and not view.is_screen and view.custom_projection is None
        state = view, shared, time, has_gizmos, light_map, moving_along
        if not self.entities.draw_list.update(batch) and state == self._uploaded and not has_gizmos:
            return
        self._uploaded = ()
        if gizmos is not None and has_gizmos:
            scale = view.frame.scale_factor if view.texture is None else 1.0
            pixel = scale / view.projection.pixels_per_unit()
            self._gizmos.draw_list.show(parts_of_gizmos(gizmos, pixel))
        layers = [self.entities, self._gizmos] if has_gizmos else [self.entities]
        self.in_front = [layer for layer in layers if layer.draw_list.runs]
        axes = shared[0]  # Something has to be bound.
        if view.projection.unsnapped is not None:
            entities = np.frombuffer(batch.entities(), np.int64)[: MAX_STORAGE_BYTES // 4]
            self._axes_by_slot.write(moving_along.axes_of(entities))
            axes = self._axes_by_slot.buffer
        for layer in self.behind + self.in_front:
            own = light_map if layer is self.entities else None
            uniform = _uniform_of(view, time, own is not None)
            layer.upload(uniform, shared[0], shared[1], own, axes)
        self._uploaded = state


def _uniform_of(view: View, time: float, is_lit: bool) -> bytes:
    projection = view.projection
    place = *projection.clip_from_offset(), *projection.origin, *projection.shift
    left, top, width, height = view.viewport
    snapping: tuple[float, ...] = (0.0,) * 4
    if (camera := projection.unsnapped) is not None:
        snapping = 1 / projection.right[0], 1 / projection.up[1], *camera
    settings = time, view.is_screen, left, top, is_lit
    return _VIEW.pack(*place, width / 2, height / 2, *settings, *snapping)
