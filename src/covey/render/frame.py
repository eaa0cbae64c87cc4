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
from covey.render.projection import Projection
from covey.render.targets import Target
from covey.render.visibility import SCREEN_LAYER

if TYPE_CHECKING:
    import wgpu


class Lens(Protocol):
    """What a camera of another kind than Camera2D sees. No sprite is in its view."""

    @property
    def viewport(self) -> tuple[int, int, int, int]: ...
    def clip_from_world(self) -> NDArray[np.float64]: ...


class RenderFrame:
    encoder: wgpu.GPUCommandEncoder
    """From RenderBegin to RenderSubmit, it takes the frame's commands."""

    def __init__(self) -> None:
        self.views: list[View] = []
        """In the order of drawing. The last is the screen's own."""
        self.draw_calls = 0
        """How many this frame has made so far. Add those of your passes."""
        self._screen = Target((0, 0), (0.0, 0.0, 0.0, 1.0))
        self._scale_factor = 1.0
        self._targets: list[Target] = []
        self._basis: tuple[object, ...] = ()  # what the views were made from
        self._lenses: dict[Entity, Callable[[tuple[int, int]], Lens | None]] = {}
        """By camera. Each takes the size of the target, and may raise ValueError."""

    def __covey_clone__(self, cloner: Cloner) -> RenderFrame:
        return RenderFrame()


@dataclass(eq=False)
class View:
    """What one camera sees; or the screen, for what is anchored to that."""

    camera: Entity | None
    """The entity in the game's world. It is None for the screen, and in a world with no camera."""
    _projection: Projection = field(repr=False)
    _layers: int = field(repr=False)
    _background: Color = field(repr=False)
    _target: Target = field(repr=False)
    _frame: RenderFrame = field(repr=False)
    _lens: Lens | None = field(default=None, repr=False)

    @property
    def is_screen(self) -> bool:
        return self._layers == SCREEN_LAYER

    @property
    def viewport(self) -> tuple[int, int, int, int]:
        """The x, y, width and height of its part of the target, in pixels from the top left."""
        return self._projection.viewport

    @property
    def format(self) -> str:
        """That of the target, which a pipeline has to know. It is always an sRGB one."""
        return self._target.format

    @property
    def clip_from_world(self) -> NDArray[np.float32]:
        """A 4 x 4 matrix, for `matrix @ point`. WGSL takes its transpose."""
        if self._lens is not None:
            return self._lens.clip_from_world().astype(np.float32)
        a, b, c, d = self._projection.clip_from_offset()
        x, y = self._projection.origin
        rows = [(a, c, 0, -a * x - c * y), (b, d, 0, -b * x - d * y), (0, 0, 0, 0), (0, 0, 0, 1)]
        return np.array(rows, np.float32)

    @contextmanager
    def render_pass(self) -> Iterator[wgpu.GPURenderPassEncoder]:
        """A pass that draws over what is there, within the viewport."""
        drawing = self._begin_pass()
        try:
            yield drawing
        finally:
            drawing.end()

    def _begin_pass(self) -> wgpu.GPURenderPassEncoder:
        drawing = self._target.begin_pass(self._frame.encoder)
        if (viewport := self._projection.viewport)[2:] != self._target.size:
            drawing.set_viewport(*viewport, 0, 1)
            drawing.set_scissor_rect(*viewport)
        return drawing
