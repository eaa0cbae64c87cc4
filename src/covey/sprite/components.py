"""What can be drawn."""

import enum

from covey import Component, f32, field, i32
from covey.assets import Handle
from covey.math import Color, Vec2
from covey.render import Anchor, Image, InheritedVisibility
from covey.sprite.material import Material
from covey.sprite.sheet import SpriteSheet
from covey.transform import Transform

_WHITE = Color(1, 1, 1)


class Filter(enum.Enum):
    """How texels are spread over pixels."""

    LINEAR = 0
    """Smoothly."""
    NEAREST = 1
    """As crisp squares, for pixel art."""


class Blend(enum.Enum):
    """How something is put over what is behind it."""

    ALPHA = 0
    """It covers it, as far as it is opaque."""
    ADD = 1
    """It adds its light, as fire and glows do."""


class Sprite(Component, requires=(Transform, InheritedVisibility), category="Rendering"):
    """A picture, or a frame of a sheet. Without an image it is a box of one colour."""

    image: Handle[Image | SpriteSheet] | None = None
    frame: i32 = field(default=0, tooltip="Which frame of a sheet.")
    color: Color = field(default=_WHITE, tooltip="Multiplies the image.")
    size: Vec2 = field(default=Vec2(), tooltip="In world units. A 0 follows the image.")
    anchor: Vec2 = field(default=Anchor.CENTER, tooltip="The point of it that is at the entity.")
    flip_x: bool = False
    flip_y: bool = False
    filter: Filter = Filter.LINEAR
    blend: Blend = Blend.ALPHA
    material: Handle[Material] | None = None


class Circle(Component, requires=(Transform, InheritedVisibility), category="Rendering"):
    """A disc or a ring round its entity's position."""

    radius: f32 = 50.0
    color: Color = _WHITE
    outline: f32 = field(default=0.0, tooltip="The width of a ring. 0 fills it.")
    blend: Blend = Blend.ALPHA


class Rectangle(Component, requires=(Transform, InheritedVisibility), category="Rendering"):
    """A box or a frame, whose corners may be round."""

    size: Vec2 = Vec2(100, 100)
    color: Color = _WHITE
    outline: f32 = field(default=0.0, tooltip="The width of a frame. 0 fills it.")
    blend: Blend = Blend.ALPHA
    corner_radius: f32 = 0.0
    anchor: Vec2 = field(default=Anchor.CENTER, tooltip="The point of it that is at the entity.")


class Line(Component, requires=(Transform, InheritedVisibility), category="Rendering"):
    """A line with round ends from `start` to `end`, which are relative to the entity."""

    start: Vec2 = Vec2()
    end: Vec2 = Vec2(100, 0)
    color: Color = _WHITE
    width: f32 = 1.0
    blend: Blend = Blend.ALPHA
