"""What an entity passes down to its children about being drawn."""

from typing import ClassVar

from covey import Component, field, u16, u32
from covey.math import Vec2

SCREEN_LAYER = 1 << 16


class Anchor:
    """Points of a box, as fractions of its size from the middle. Any other Vec2 will do too."""

    CENTER = Vec2(0.0, 0.0)
    LEFT = Vec2(-0.5, 0.0)
    RIGHT = Vec2(0.5, 0.0)
    TOP = Vec2(0.0, 0.5)
    BOTTOM = Vec2(0.0, -0.5)
    TOP_LEFT = Vec2(-0.5, 0.5)
    TOP_RIGHT = Vec2(0.5, 0.5)
    BOTTOM_LEFT = Vec2(-0.5, -0.5)
    BOTTOM_RIGHT = Vec2(0.5, -0.5)


class InheritedVisibility(Component, category="Rendering"):
    """Whether neither the entity nor any ancestor is hidden, as of the last PostUpdate."""

    _is_derived: ClassVar[bool] = True  # Scenes leave it out.

    visible: bool = field(default=True, transient=True)
    _layers: u32 = field(default=1, transient=True)  # or SCREEN_LAYER alone
    # A view moves the entity by this times its camera's position, or times the screen's size.
    _shift: Vec2 = field(default=Vec2(), transient=True)
    _is_unlit: bool = field(default=False, transient=True)

    @property
    def layers(self) -> int:
        """The bits of the layers that the entity is on, or SCREEN_LAYER alone."""
        return self._layers

    @property
    def shift(self) -> Vec2:
        """A view moves the entity by this times its projection's `shift`."""
        return self._shift


class Visibility(Component, requires=(InheritedVisibility,), category="Rendering"):
    """Hides its entity and all below it, or picks the cameras that see them."""

    visible: bool = True
    layers: u16 = field(default=0, tooltip="Bits. 0 takes the parent's, or 1 without a parent.")


class Parallax(Component, requires=(InheritedVisibility,), category="Rendering"):
    """Makes its entity and all below it scroll at this fraction of the usual speed."""

    factor: Vec2 = Vec2(0.5, 0.5)


class Unlit(Component, requires=(InheritedVisibility,), category="Rendering"):
    """Lets its entity and all below it keep their own colours, whatever the lighting."""


class ScreenAnchor(Component, requires=(InheritedVisibility,), category="Rendering"):
    """Draws its entity and all below it over what the cameras see, and needs no camera.

    Their positions are then logical pixels from this point of the window, with y up.
    """

    point: Vec2 = Anchor.CENTER
