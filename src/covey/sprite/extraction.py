"""Bringing the batch up to date with the game's world."""

from covey import Query, Res, Time, World
from covey.plugin import Rewindable
from covey.render import InheritedVisibility, RenderWorld
from covey.sprite._batch import SpriteAssets
from covey.sprite.camera_motion import CameraMotion
from covey.sprite.components import Circle, Line, Rectangle, Sprite
from covey.sprite.gizmos import Gizmos
from covey.sprite.renderer import SpriteRenderer
from covey.transform import GlobalTransform

TIME_WRAPS_AT = 3600.0  # A shader's f32 would get too coarse.


class Rewinding(Rewindable):
    """A new epoch has rewound the stamps, so they do not tell what it has changed."""

    def __init__(self, drawing: World) -> None:
        self._drawing = drawing

    def rewind(self, captured: object) -> None:
        if self._drawing.has_resource(SpriteRenderer):
            self._drawing.resource(SpriteRenderer)._batch.mark_stale()


def extract_sprites(
    render: Res[RenderWorld],
    time: Res[Time],
    gizmos: Res[Gizmos],
    motion: Res[CameraMotion],
    rectangles: Query[tuple[Rectangle, GlobalTransform, InheritedVisibility]],
    circles: Query[tuple[Circle, GlobalTransform, InheritedVisibility]],
    lines: Query[tuple[Line, GlobalTransform, InheritedVisibility]],
    sprites: Query[tuple[Sprite, GlobalTransform, InheritedVisibility]],
) -> None:
    """In Extract: take up the sprites and shapes that have changed, and the gizmos."""
    renderer = render.world.resource(SpriteRenderer)
    renderer._time, renderer._gizmos = time.elapsed % TIME_WRAPS_AT, gizmos._copy()
    renderer._moving_along = motion.by_camera
    for cache in (renderer._pictures, renderer._materials):
        renderer._sources[-1].is_stale |= cache.drop_outdated()
    renderer._materials.follow_values()
    assets = SpriteAssets(renderer._pictures, renderer._materials)
    drawn = (rectangles, Rectangle), (circles, Circle), (lines, Line), (sprites, Sprite)
    for source, (query, component) in zip(renderer._sources, drawn, strict=True):
        source.sync(query, component, assets)
