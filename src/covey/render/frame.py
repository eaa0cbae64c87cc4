"""The frame that is being drawn, and its views. Both are resources of the render world."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol

import numpy as np
from numpy.typing import NDArray

from covey import Entity
from covey.math import Color
from covey.plugin import Cloner
from covey.render.projection import Projection2D
from covey.render.shortcuts import shortcuts
from covey.render.targets import RenderTarget
from covey.render.textures import Texture
from covey.render.visibility import SCREEN_LAYER

if TYPE_CHECKING:
    import wgpu


class CameraProjection(Protocol):
    """What a camera of another kind than Camera2D sees. No sprite is in its view."""

    @property
    def viewport(self) -> tuple[int, int, int, int]:
        """The left, top, width and height of what it draws on, in physical pixels."""

    def clip_from_world(self) -> NDArray[np.float64]:
        """Return the 4 x 4 matrix that takes a point of the world to clip space."""


class RenderFrame:
    """The frame that is being drawn. It is a resource of the render world."""

    encoder: wgpu.GPUCommandEncoder
    """From RenderBegin to RenderSubmit, it takes the frame's commands."""

    def __init__(self) -> None:
        self.views: list[View] = []
        """In the order of drawing. The last is the screen's own."""
        self.draw_calls = 0
        """How many this frame has made so far. Add those of your passes."""
        self._screen = RenderTarget((0, 0), (0.0, 0.0, 0.0, 1.0))
        self.scale_factor = 1.0
        """The window's physical pixels to one logical pixel."""
        self._targets: list[RenderTarget] = []
        self._basis: tuple[object, ...] = ()  # what the views were made from
        self.custom_projections: dict[
            Entity, Callable[[tuple[int, int]], CameraProjection | None]
        ] = {}
        """For each camera of another kind than Camera2D, a function of its target's size.

        It gives None, or raises ValueError, for no view. To change any, assign a new dict in
        Extract, before `extract_views`.
        """

    def begin_pass(
        self, texture: wgpu.GPUTextureView, clear_color: tuple[float, ...] | None = None
    ) -> wgpu.GPURenderPassEncoder:
        """Begin a pass onto a texture of your own, cleared if there is a colour. Call its `end`."""
        return shortcuts().begin_pass(self.encoder, texture, clear_color)

    def __covey_clone__(self, cloner: Cloner) -> RenderFrame:
        return RenderFrame()


@dataclass(eq=False)
class View:
    """What one camera sees; or the screen, for what is anchored to that."""

    camera: Entity | None
    """The entity in the game's world. It is None for the screen, and in a world with no camera."""
    projection: Projection2D = field(repr=False)
    """Which part of the plane lies on which pixels."""
    layers: int = field(repr=False)
    """The view shows the entities whose `InheritedVisibility.layers` share a bit with this."""
    background: Color = field(repr=False)
    """The colour that fills the viewport first."""
    _target: RenderTarget = field(repr=False)
    frame: RenderFrame = field(repr=False)
    """The frame that the view belongs to."""
    custom_projection: CameraProjection | None = field(default=None, repr=False)
    """What a camera of another kind, such as Camera3D, sees. The view then has no layers."""

    @property
    def texture(self) -> Texture | None:
        """The texture that it draws onto, and so cannot show. It is None for the window."""
        return self._target.texture

    @property
    def is_screen(self) -> bool:
        """Whether this is the view of the entities that have a ScreenAnchor."""
        return self.layers == SCREEN_LAYER

    @property
    def viewport(self) -> tuple[int, int, int, int]:
        """The x, y, width and height of its part of the target, in pixels from the top left."""
        return self.projection.viewport

    @property
    def format(self) -> str:
        """The texture format of the target, which a pipeline has to know. It is always sRGB."""
        return self._target.format

    @property
    def clip_from_world(self) -> NDArray[np.float32]:
        """The 4 x 4 matrix to clip space, for `matrix @ point`. WGSL takes its transpose."""
        if self.custom_projection is not None:
            return self.custom_projection.clip_from_world().astype(np.float32)
        a, b, c, d = self.projection.clip_from_offset()
        x, y = self.projection.origin
        rows = [(a, c, 0, -a * x - c * y), (b, d, 0, -b * x - d * y), (0, 0, 0, 0), (0, 0, 0, 1)]
        return np.array(rows, np.float32)

    @contextmanager
    def render_pass(self) -> Iterator[wgpu.GPURenderPassEncoder]:
        """Give a pass that draws over what is there, within the viewport."""
        drawing = self._target.begin_pass(self.frame.encoder)
        try:
            if (viewport := self.projection.viewport)[2:] != self._target.size:
                drawing.set_viewport(*viewport, 0, 1)
                drawing.set_scissor_rect(*viewport)
            yield drawing
        finally:
            drawing.end()
