"""Draw calls of a plugin's own, at its entities' places in the 2D order."""

from __future__ import annotations

import struct
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

from covey.render import View
from covey.sprite.groups import Quads
from covey.sprite.quads import CONSTANTS, QUAD
from covey.sprite.renderer import SpriteRenderer

if TYPE_CHECKING:
    import wgpu

_PLACE = struct.Struct(f"q{QUAD.itemsize - 12}xI")  # a quad with nothing but an entity and a style
_INSTANCE = struct.Struct("2I")
_PAGE = CONSTANTS["MOST_PAGES"]


class DrawItem(NamedTuple):
    """One entity of a DrawRun, with one of its atlas pages."""

    entity: int
    slot: int
    """What `SpriteRenderer.placements` takes, and the functions of `quads_source`."""
    page: int


class DrawRun(NamedTuple):
    """Entities that follow each other in a view's order, and so can share a draw call."""

    number: int
    """No other run of the view has the same."""
    page: int
    """The atlas page that the items use, or 0."""
    items: list[DrawItem]


class CustomDraw:
    """Calls `draw(view, render_pass, run)` for each DrawRun, between the quads around it.

    Make it in RenderStartup, and give a QuadGroups what `place` returns. The pass has groups 0 and
    1 of `make_pipeline` bound, and `draw` may set any pipeline, group or buffer. It may set the
    viewport and the scissor too, unless `may_clip` is False, which saves restoring them. If it
    raises, the rest is still drawn, and `draw_sprites` raises that kind of exception once.
    """

    def __init__(
        self,
        renderer: SpriteRenderer,
        draw: Callable[[View, wgpu.GPURenderPassEncoder, DrawRun], None],
        *,
        may_clip: bool = True,
    ) -> None:
        self._renderer, self._draw, self._may_clip = renderer, draw, may_clip
        self._style = renderer._add_custom_draw(self._draw_run)
        self._runs: WeakKeyDictionary[View, tuple[object, dict[int, DrawRun]]] = WeakKeyDictionary()

    def place(self, entity: int, pages: Iterable[int] = (0,)) -> Quads:
        """Return a group that holds the entity's place in the order, once for each atlas page.

        It is never culled, unless you set its `bounds`.
        """
        group = Quads.__new__(Quads)
        group.parts = b"".join(_PLACE.pack(entity, self._style | page) for page in pages)
        group.bounds = 0.0, 0.0, 1e30, 1e30
        return group

    def runs(self, view: View) -> Iterable[DrawRun]:
        """Return the view's runs, from back to front. They are known after `prepare_sprites`."""
        return self._runs_of(view).values()

    def _runs_of(self, view: View) -> dict[int, DrawRun]:
        draw_list = self._renderer._view_states[view].entities.draw_list
        known = self._runs.get(view)
        if known is None or known[0] is not draw_list.runs:
            instances, parts = draw_list.instances.array.data, draw_list.parts.array.data
            own_page = self._renderer._own_page(view)  # A view cannot show what it draws onto.
            known = self._runs[view] = draw_list.runs, {}
            for style, first, count in draw_list.runs:
                if style & ~_PAGE != self._style:
                    continue
                items = []
                for slot, part in _INSTANCE.iter_unpack(instances[8 * first : 8 * (first + count)]):
                    entity, own = _PLACE.unpack_from(parts, (part - 1) * QUAD.itemsize)
                    if own & _PAGE != own_page:
                        items.append(DrawItem(entity, slot, own & _PAGE))
                page = 0 if style & _PAGE == own_page else style & _PAGE
                if items:
                    known[1][first] = DrawRun(first, page, items)
        return known[1]

    def _draw_run(self, view: View, drawing: wgpu.GPURenderPassEncoder, first: int) -> None:
        if run := self._runs_of(view).get(first):
            drawing.set_bind_group(1, self._renderer.atlas._group_of(run.page))
            try:
                self._draw(view, drawing, run)
            finally:
                if self._may_clip:
                    drawing.set_viewport(*view.viewport, 0, 1)
                    drawing.set_scissor_rect(*view.viewport)
