"""Bringing the batch up to date with each Text."""

from weakref import WeakValueDictionary

from covey import Entity, Query, Res
from covey.assets import AssetServer
from covey.render import InheritedVisibility, RenderWorld
from covey.render.drawing import RenderAssets, StillLoading, Undrawable
from covey.sprite.drawing import QuadGroups, SpriteRenderer
from covey.text.block import SharedGlyphs, TextBlock
from covey.text.component import Text, layout_of
from covey.text.font import Font, default_font
from covey.text.glyph_cache import GlyphCache
from covey.transform import GlobalTransform


class Fonts(RenderAssets[Font | None]):
    """None while it is loading. The default font stands in for one that failed."""

    def __missing__(self, key: int) -> Font | None:
        try:
            self[key] = self.asset(key, key, Font) if key else default_font()
        except StillLoading:
            self[key] = None
        except Undrawable as problem:
            self.report(problem)
            self[key] = default_font()
        return self[key]


class TextRenderer:
    """A resource of the render world."""

    def __init__(self, renderer: SpriteRenderer, server: AssetServer) -> None:
        self.groups = QuadGroups(renderer)
        self.fonts = Fonts(server, renderer.errors)
        self.shared = SharedGlyphs(GlyphCache(renderer.atlas))
        # Equal texts share a block, and a change of colour finds the same one again.
        self._blocks: WeakValueDictionary[tuple[object, ...], TextBlock] = WeakValueDictionary()

    def block_of(self, text: Text) -> TextBlock | None:
        font = self.fonts[0 if text.font is None else text.font.id]
        size, anchor = text.size, text.anchor
        if font is None or size == 0:
            return None
        if not abs(anchor.x) + abs(anchor.y) < 1e6:
            raise ValueError(f"Text's anchor is a fraction of its size, but it is {anchor}.")
        key = text.value, font, size, anchor, text.width, text.align, text.line_spacing
        if (block := self._blocks.get(key)) is None:
            block = self._blocks[key] = TextBlock(layout_of(text, font), size, anchor, self.shared)
        return block


def extract_text(
    render: Res[RenderWorld], texts: Query[tuple[Text, GlobalTransform, InheritedVisibility]]
) -> None:
    own = render.world.resource(TextRenderer)
    own.shared.frame += 1

    def block_of(entity: int) -> TextBlock | None:
        try:
            return own.block_of(texts[Entity(entity)][0])
        except ValueError as error:
            rule = str(error).partition(", but")[0]  # A wrong value may differ in every frame.
            message = f"The Text of {Entity(entity)} is not drawn. {error}"
            own.fonts.errors.report(message, rule)
            return None

    if own.fonts.drop_outdated():
        own.groups.mark_stale()
    own.groups.sync(texts, Text, block_of)
