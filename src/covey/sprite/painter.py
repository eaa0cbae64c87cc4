"""The render world's side of 2D drawing."""

from __future__ import annotations

import struct
from typing import TYPE_CHECKING

import numpy as np

from covey.assets import AssetServer
from covey.ecs.parameters import Res, ResMut
from covey.render.complaints import Complaints
from covey.render.frame import RenderFrame, View
from covey.render.gpu import Gpu
from covey.render.textures import Textures
from covey.sprite._batch import Batch
from covey.sprite.atlas import Atlas
from covey.sprite.buffers import Copy, Layer
from covey.sprite.coatings import Coatings
from covey.sprite.gizmos import parts_of_gizmos
from covey.sprite.pictures import Pictures
from covey.sprite.pipelines import built_in_pipeline
from covey.sprite.quads import CONSTANTS, LOOK

if TYPE_CHECKING:
    import wgpu

_VIEW = struct.Struct("11fI")
_PAGE_BITS, _MOST_PAGES = CONSTANTS["PAGE_BITS"], CONSTANTS["MOST_PAGES"]
_NO_PAGE = _MOST_PAGES + 1
_MARGIN = 2.0  # Smooth edges and glyphs reach a little beyond their boxes.


class Painter:
    """A resource of the render world: the batch, and all that it takes to draw it."""

    def __init__(self, gpu: Gpu, textures: Textures, server: AssetServer) -> None:
        self.batch = Batch()
        kinds = ("RECTANGLES", "CIRCLES", "LINES", "SPRITES")
        self.sources = [self.batch.add_source(CONSTANTS[kind]) for kind in kinds]
        self.atlas = Atlas(gpu, textures)
        self.complaints = Complaints()
        self.pictures = Pictures(server, self.complaints, self.atlas)
        self.coatings = Coatings(server, self.complaints, textures)
        self.gizmos: np.ndarray | None = None
        self.time = 0.0
        self.textures_revision = textures.revision
        self._gpu = gpu
        self._placements = Copy(gpu, self.complaints, self.batch.placements)
        self._looks = Copy(gpu, self.complaints, self.batch.looks)
        self._layers: dict[tuple[object, ...], Layer] = {}

    def prepare(self, views: list[View]) -> None:
        shared = self._placements.update(), self._looks.update()
        known, self._layers = self._layers, {}

        def layer(view: View, name: str) -> Layer:
            key = (view.camera, view.is_screen, name)
            self._layers[key] = known.get(key) or Layer(self._gpu, self.complaints)
            return self._layers[key]

        for view in views:
            used = [layer(view, "entities")]
            used[0].listing.update(self.batch, self._sight_of(view))
            if view._background.a > 0:
                used.append(layer(view, "background"))
                used[-1].listing.show(_background_of(view))
            if self.gizmos is not None and not view.is_screen:
                used.append(layer(view, "gizmos"))
                scale = view._frame._scale_factor if view._target.texture is None else 1.0
                pixel = scale / view._projection.pixels_per_unit()
                used[-1].listing.show(parts_of_gizmos(self.gizmos, pixel))
            for each in used:
                if each.listing.runs:
                    each.upload(self._uniform_of(view), *shared)

    def draw(self, view: View, *names: str) -> None:
        found = [self._layers.get((view.camera, view.is_screen, name)) for name in names]
        if layers := [layer for layer in found if layer is not None and layer.listing.runs]:
            with view.render_pass() as drawing:
                for layer in layers:
                    self._draw_layer(layer, view, drawing)

    def _draw_layer(self, layer: Layer, view: View, drawing: wgpu.GPURenderPassEncoder) -> None:
        drawing.set_bind_group(0, layer.group)
        drawing.set_vertex_buffer(0, layer.instances)
        material, page, is_shown = -1, -1, False
        for style, first, count in layer.listing.runs:
            if style >> _PAGE_BITS != material:
                material = style >> _PAGE_BITS
                is_shown = self._use_material(material, view, drawing)
            if style & _MOST_PAGES != page:
                page = style & _MOST_PAGES
                drawing.set_bind_group(1, self.atlas.pages.get(page, self.atlas.blank).group)
            if is_shown:
                drawing.draw(4, count, 0, first)
                view._frame.draw_calls += 1

    def _use_material(self, number: int, view: View, drawing: wgpu.GPURenderPassEncoder) -> bool:
        coating = self.coatings.by_number.get(number)
        if coating is None:
            drawing.set_pipeline(built_in_pipeline("covey_plain", view.format))
        elif coating.is_loading or view._target.texture in coating.textures:
            return False
        elif coating.shader is None or coating.group is None:
            drawing.set_pipeline(built_in_pipeline("covey_failed", view.format))
        else:
            drawing.set_pipeline(coating.shader._pipeline(view.format))
            drawing.set_bind_group(2, coating.group)
        return True

    def _sight_of(self, view: View) -> dict[str, float]:
        projection, texture = view._projection, view._target.texture
        reach = projection.reach(_MARGIN)
        return {
            "x": projection.origin[0],
            "y": projection.origin[1],
            "reach_x": reach[0],
            "reach_y": reach[1],
            "shift_x": projection.shift[0],
            "shift_y": projection.shift[1],
            "pixels_per_unit": projection.pixels_per_unit(),
            "layers": view._layers,
            "own_page": (texture and self.atlas.page_number_of(texture)) or _NO_PAGE,
        }

    def _uniform_of(self, view: View) -> bytes:
        projection = view._projection
        half_size = view.viewport[2] / 2, view.viewport[3] / 2
        time = self.time if self.coatings.by_number else 0.0  # What does not change is not sent.
        place = *projection.clip_from_offset(), *projection.origin, *projection.shift
        return _VIEW.pack(*place, *half_size, time, view.is_screen)


def _background_of(view: View) -> bytes:
    part = np.zeros(1, LOOK)
    part["color"], part["flags"] = np.clip(tuple(view._background), 0, 1), CONSTANTS["BACKGROUND"]
    return part.tobytes()


def prepare_sprites(painter: ResMut[Painter], frame: Res[RenderFrame]) -> None:
    painter.prepare(frame.views)


def draw_background(painter: Res[Painter], view: Res[View]) -> None:
    if view._background.a > 0:
        painter.draw(view, "background")


def draw_sprites(painter: Res[Painter], view: Res[View]) -> None:
    """In Render: draws the view's sprites, shapes and text, and then the gizmos."""
    painter.draw(view, "entities", "gizmos")
