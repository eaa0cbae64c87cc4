"""The render world's side of 2D drawing."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from covey import Res, ResMut
from covey.assets import AssetServer
from covey.render import Gpu, RenderFrame, View
from covey.render.drawing import ErrorReporter, GpuCopy, Textures
from covey.sprite._batch import SpriteBatch
from covey.sprite.atlas import Atlas
from covey.sprite.buffers import TOO_MANY, QuadBuffers
from covey.sprite.camera_motion import NOTHING, MovingAlong
from covey.sprite.gpu_materials import GpuMaterials
from covey.sprite.pictures import SpriteImages
from covey.sprite.pipelines import built_in_pipeline
from covey.sprite.quads import CONSTANTS
from covey.sprite.views import SpriteView

if TYPE_CHECKING:
    import wgpu

_PAGE_BITS, _MOST_PAGES = CONSTANTS["PAGE_BITS"], CONSTANTS["MOST_PAGES"]
_FIRST_CUSTOM = 1 << 31 >> _PAGE_BITS  # beyond all materials, and clear of IS_SEEN


class SpriteRenderer:
    """The resource of the render world that draws all quads, in one order.

    It exists from `StartSprites` on, and each device has a new one.
    """

    def __init__(self, gpu: Gpu, textures: Textures, server: AssetServer) -> None:
        self._batch = SpriteBatch()
        kinds = ("RECTANGLES", "CIRCLES", "LINES", "SPRITES")
        self._sources = [self._batch.add_source(CONSTANTS[kind]) for kind in kinds]
        self.errors = ErrorReporter()
        """Where to say that something cannot be drawn."""
        self.atlas = Atlas(gpu, textures, self.errors)
        """The pictures that quads can show."""
        self._pictures = SpriteImages(server, self.errors, self.atlas)
        self._materials = GpuMaterials(server, self.errors, textures)
        self._gizmos: np.ndarray | None = None
        self._time = 0.0
        self._moving_along: dict[int, MovingAlong] = {}
        """By camera."""
        self._view_states: dict[View, SpriteView] = {}
        self.light_maps: dict[View, wgpu.GPUTextureView] = {}
        """A texture that covers a view's viewport, and multiplies the entities drawn there."""
        self._custom_draws: dict[int, Callable[[View, wgpu.GPURenderPassEncoder, int], None]] = {}
        self._raised: set[tuple[int, type]] = set()  # each custom draw's kinds of exception
        self._gpu = gpu
        self._placements = GpuCopy(self._batch.placements, self.errors, TOO_MANY)
        self._looks = GpuCopy(self._batch.looks, self.errors, TOO_MANY)
        self._shared: tuple[wgpu.GPUBuffer, ...] = ()
        self._uploaded_at = -1
        self._views: list[View] = []

    def placements(self, slots: Sequence[int]) -> NDArray[np.float32]:
        """Return where the entities in these slots of DrawItems are, as rows of four x and y.

        They are the translation and the first two axes of the GlobalTransform, and the shift.
        """
        return np.frombuffer(self._batch.places_of(slots), np.float32).reshape(-1, 8)

    def _add_custom_draw(self, draw: Callable[[View, wgpu.GPURenderPassEncoder, int], None]) -> int:
        """Returns a style. `draw` is called for each run of it, with the run's first instance."""
        number = _FIRST_CUSTOM + len(self._custom_draws)
        self._custom_draws[number] = draw
        return number << _PAGE_BITS

    def _prepare(self, views: list[View]) -> None:
        if views is not self._views:
            known, self._views = self._view_states, views
            earlier = {(view.camera, view.is_screen): state for view, state in known.items()}
            self._view_states = {
                view: earlier.get((view.camera, view.is_screen))
                or SpriteView(self._gpu, self.errors)
                for view in views
            }
        if self._batch.changed_at != self._uploaded_at:
            self._uploaded_at = self._batch.changed_at
            self._shared = self._placements.update(), self._looks.update()
        time = self._time if self._materials.by_number else 0.0  # What does not change is not sent.
        for view, state in self._view_states.items():
            state.aim(view, self._own_page(view))
            own = self.light_maps.get(view), self._moving_along.get(view.camera or 0, NOTHING)
            state.update(self._batch, self._shared, self._gizmos, time, *own)

    def _draw(self, view: View, layers: list[QuadBuffers]) -> None:
        errors: list[Exception] = []
        with view.render_pass() as drawing:
            for layer in layers:
                self._draw_layer(layer, view, drawing, errors)
        if errors:
            raise errors[0] if len(errors) == 1 else ExceptionGroup("Custom draws failed.", errors)

    def _draw_layer(
        self,
        layer: QuadBuffers,
        view: View,
        drawing: wgpu.GPURenderPassEncoder,
        errors: list[Exception],
    ) -> None:
        material, page, is_shown, is_bound = -1, -1, False, False
        for style, first, count in layer.draw_list.runs:
            if not is_bound:
                drawing.set_bind_group(0, layer.group)
                drawing.set_vertex_buffer(0, layer.instances)
                is_bound = True
            if (number := style >> _PAGE_BITS) >= _FIRST_CUSTOM:
                try:
                    self._custom_draws[number](view, drawing, first)
                except Exception as error:
                    # Raised in each frame, it could get draw_sprites disabled.
                    if (number, type(error)) not in self._raised:
                        self._raised.add((number, type(error)))
                        errors.append(error)
                material, page, is_bound = -1, -1, False
                continue
            if number != material:
                material = number
                is_shown = self._use_material(material, view, drawing)
            if style & _MOST_PAGES != page:
                page = style & _MOST_PAGES
                drawing.set_bind_group(1, self.atlas._group_of(page))
            if is_shown:
                drawing.draw(4, count, 0, first)
                view.frame.draw_calls += 1

    def _use_material(self, number: int, view: View, drawing: wgpu.GPURenderPassEncoder) -> bool:
        prepared = self._materials.by_number.get(number)
        if prepared is None:
            drawing.set_pipeline(built_in_pipeline("covey_plain", view.format))
        elif prepared.is_loading or view.texture in prepared.textures:
            return False
        elif prepared.program is None or prepared.group is None:
            drawing.set_pipeline(built_in_pipeline("covey_failed", view.format))
        else:
            drawing.set_pipeline(prepared.program.pipeline(view.format))
            drawing.set_bind_group(2, prepared.group)
        return True

    def _own_page(self, view: View) -> int | None:
        texture = view.texture
        return None if texture is None else self.atlas._page_number_of(texture)


def prepare_sprites(renderer: ResMut[SpriteRenderer], frame: Res[RenderFrame]) -> None:
    """In RenderBegin: work out what each view draws, and send that to the GPU."""
    renderer._prepare(frame.views)


def draw_background(renderer: Res[SpriteRenderer], view: Res[View]) -> None:
    """In Render: fill the viewport with the camera's background, before all other passes."""
    if (state := renderer._view_states.get(view)) and state.behind:
        renderer._draw(view, state.behind)


def draw_sprites(renderer: Res[SpriteRenderer], view: Res[View]) -> None:
    """In Render: draws the view's sprites, shapes and text, and then the gizmos."""
    if (state := renderer._view_states.get(view)) and state.in_front:
        renderer._draw(view, state.in_front)
