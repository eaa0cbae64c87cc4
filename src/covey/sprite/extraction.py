"""Bringing the batch up to date with the game's world."""

from typing import Any

from covey import Query, Res, Time, World
from covey.plugin import Rewindable, track_changes, track_spawn_order
from covey.render import InheritedVisibility, RenderWorld
from covey.render.textures import Textures
from covey.sprite._batch import Skins, Source
from covey.sprite.camera_motion import CameraMotion
from covey.sprite.components import Circle, Line, Rectangle, Sprite
from covey.sprite.gizmos import Gizmos
from covey.sprite.lookups import Lookup
from covey.sprite.painter import Painter
from covey.transform import GlobalTransform

TIME_WRAPS_AT = 3600.0  # A shader's f32 would get too coarse.


def track_drawn(world: World, *drawn: type) -> None:
    """A Source goes by these stamps, and by the order of spawning."""
    track_spawn_order(world)
    track_changes(world, *drawn, GlobalTransform, InheritedVisibility)


def drop_outdated(lookup: Lookup[Any], source: Source, *, everything: bool = False) -> None:
    for key in list(lookup.keys() - {0}) if everything else lookup.outdated():
        lookup.forget(key)
        source.is_stale = True


class Rewinding(Rewindable):
    """A new epoch has rewound the stamps, so they do not tell what it has changed."""

    def __init__(self, drawing: World) -> None:
        self._drawing = drawing

    def rewind(self, captured: object) -> None:
        if self._drawing.has_resource(Painter):
            self._drawing.resource(Painter).batch.mark_stale()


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
    painter, textures = render.world.resource(Painter), render.world.resource(Textures)
    painter.time, painter.gizmos = time.elapsed % TIME_WRAPS_AT, gizmos._copy()
    painter.moving_along = motion.by_camera
    has_new_targets = painter.textures_revision != textures.revision
    painter.textures_revision = textures.revision
    for lookup in (painter.pictures, painter.coatings):
        drop_outdated(lookup, painter.sources[-1], everything=has_new_targets)
    painter.coatings.follow_values()
    skins = Skins(painter.pictures, painter.coatings)
    for source, query in zip(painter.sources, (rectangles, circles, lines, sprites), strict=True):
        source.sync(query, skins)
