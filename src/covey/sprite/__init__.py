"""Sprites, sheets, animation, shapes, materials and debug drawing."""

from covey.sprite.animation import Animation, AnimationFinished, animate_sprites
from covey.sprite.components import Blend, Circle, Filter, Line, Rectangle, Sprite
from covey.sprite.gizmos import Gizmos
from covey.sprite.material import Material
from covey.sprite.plugin import SpritePlugin
from covey.sprite.renderer import draw_sprites
from covey.sprite.shader import Shader
from covey.sprite.sheet import Frame, SpriteSheet

__all__ = [
    "Animation",
    "AnimationFinished",
    "Blend",
    "Circle",
    "Filter",
    "Frame",
    "Gizmos",
    "Line",
    "Material",
    "Rectangle",
    "Shader",
    "Sprite",
    "SpritePlugin",
    "SpriteSheet",
    "animate_sprites",
    "draw_sprites",
]
