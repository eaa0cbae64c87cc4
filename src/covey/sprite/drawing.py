"""What a plugin needs to draw among the sprites, in their order: quads, or calls of its own."""

from covey.sprite.atlas import Atlas, Region
from covey.sprite.custom_draws import CustomDraw, DrawItem, DrawRun
from covey.sprite.extraction import extract_sprites
from covey.sprite.groups import QuadGroup, QuadGroups, QuadList, Quads, StreamedGroup
from covey.sprite.pictures import SpriteImages
from covey.sprite.pipelines import make_pipeline, quads_source
from covey.sprite.plugin import StartSprites
from covey.sprite.quads import CELL, QUAD, QuadFlags
from covey.sprite.renderer import SpriteRenderer, draw_background, prepare_sprites

__all__ = [
    "CELL",
    "QUAD",
    "Atlas",
    "CustomDraw",
    "DrawItem",
    "DrawRun",
    "QuadFlags",
    "QuadGroup",
    "QuadGroups",
    "QuadList",
    "Quads",
    "Region",
    "SpriteImages",
    "SpriteRenderer",
    "StartSprites",
    "StreamedGroup",
    "draw_background",
    "extract_sprites",
    "make_pipeline",
    "prepare_sprites",
    "quads_source",
]
