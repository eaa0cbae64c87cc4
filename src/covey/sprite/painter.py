"""The render world's side of 2D drawing."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from covey import Res, ResMut
from covey.assets import AssetServer
from covey.render import Gpu, RenderFrame, View
from covey.render.complaints import Complaints
from covey.render.textures import Textures
from covey.sprite._batch import Batch
from covey.sprite.atlas import Atlas
from covey.sprite.buffers import Copy, Layer
from covey.sprite.camera_motion import NOTHING, MovingAlong
from covey.sprite.coatings import Coatings
from covey.sprite.pictures import Pictures
from covey.sprite.pipelines import built_in_pipeline
from covey.sprite.quads import CONSTANTS
from covey.sprite.stage import Stage

if TYPE_CHECKING:
    import wgpu

_PAGE_BITS, _MOST_PAGES = CONSTANTS["PAGE_BITS"], CONSTANTS["MOST_PAGES"]
_FIRST_GUEST = 1 << 31 >> _PAGE_BITS  # beyond all materials, and clear of IS_SEEN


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
        self.moving_along: dict[int, MovingAlong] = {}
        """By camera."""
        self.textures_revision = textures.revision
        self.stages: dict[View, Stage] = {}
        self.light_maps: dict[View, wgpu.GPUTextureView] = {}
        """Each covers its view's viewport, and multiplies the entities that are drawn there."""
        self._guests: dict[int, Callable[[View, wgpu.GPURenderPassEncoder, int], None]] = {}
        self._gpu = gpu
        self._placements = Copy(gpu, self.complaints, self.batch.placements)
        self._looks = Copy(gpu, self.complaints, self.batch.looks)
        self._shared: tuple[wgpu.GPUBuffer, ...] = ()
        self._uploaded_at = -1
        self._views: list[View] = []

    def add_guest(self, draw: Callable[[View, wgpu.GPURenderPassEncoder, int], None]) -> int:
        """Returns a style, to which a page may be added, for parts that only hold a place.

        `draw` is called in place of each run of them, with the run's first instance. Group 0 is
        bound for it, and it may bind all else.
        """
        number = _FIRST_GUEST + len(self._guests)
        self._guests[number] = draw
        return number << _PAGE_BITS

    def prepare(self, views: list[View]) -> None:
        if views is not self._views:
            known, self._views = self.stages, views
            earlier = {(view.camera, view.is_screen): stage for view, stage in known.items()}
            self.stages = {
                view: earlier.get((view.camera, view.is_screen))
                or Stage(self._gpu, self.complaints)
                for view in views
            }
        if self.batch.changed_at != self._uploaded_at:
            self._uploaded_at = self.batch.changed_at
            self._shared = self._placements.update(), self._looks.update()
        time = self.time if self.coatings.by_number else 0.0  # What does not change is not sent.
        for view, stage in self.stages.items():
            stage.aim(view, self.own_page(view))
            own = self.light_maps.get(view), self.moving_along.get(view.camera or 0, NOTHING)
            stage.update(self.batch, self._shared, self.gizmos, time, *own)

    def draw(self, view: View, layers: list[Layer]) -> None:
        drawing = view._begin_pass()
        try:
            for layer in layers:
                self._draw_layer(layer, view, drawing)
        finally:
            drawing.end()

    def _draw_layer(self, layer: Layer, view: View, drawing: wgpu.GPURenderPassEncoder) -> None:
        drawing.set_bind_group(0, layer.group)
        drawing.set_vertex_buffer(0, layer.instances)
        material, page, is_shown = -1, -1, False
        for style, first, count in layer.listing.runs:
            if style >> _PAGE_BITS >= _FIRST_GUEST:
                self._guests[style >> _PAGE_BITS](view, drawing, first)
                drawing.set_vertex_buffer(0, layer.instances)
                material = page = -1
                continue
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
        elif coating.program is None or coating.group is None:
            drawing.set_pipeline(built_in_pipeline("covey_failed", view.format))
        else:
            drawing.set_pipeline(coating.program.pipeline(view.format))
            drawing.set_bind_group(2, coating.group)
        return True

    def own_page(self, view: View) -> int | None:
        texture = view._target.texture
        return None if texture is None else self.atlas.page_number_of(texture)


def prepare_sprites(painter: ResMut[Painter], frame: Res[RenderFrame]) -> None:
    painter.prepare(frame.views)


def draw_background(painter: Res[Painter], view: Res[View]) -> None:
    if (stage := painter.stages.get(view)) and stage.behind:
        painter.draw(view, stage.behind)


def draw_sprites(painter: Res[Painter], view: Res[View]) -> None:
    """In Render: draws the view's sprites, shapes and text, and then the gizmos."""
    if (stage := painter.stages.get(view)) and stage.in_front:
        painter.draw(view, stage.in_front)
