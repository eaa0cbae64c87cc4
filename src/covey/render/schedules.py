"""The schedules of drawing. They run in every mode, but only in frames that are drawn."""

from dataclasses import dataclass, field

from covey import Schedule, World, external
from covey.render.frame import RenderFrame

Extract = Schedule("Extract", every_mode=True)
"""In the game's own app: copy what the frame needs into `RenderWorld`."""

RenderStartup = Schedule("RenderStartup", every_mode=True)
"""In the render app, as are those below. It runs before the first frame that is drawn.

All of it runs again for each new `Gpu`, and when it gains or loses a system.
"""
RenderBegin = Schedule("RenderBegin", every_mode=True)
"""The frame has its encoder. Upload what all views share."""
Render = Schedule("Render", every_mode=True)
"""Runs once for each `View`, from back to front."""
RenderSubmit = Schedule("RenderSubmit", every_mode=True)
"""The last chance to record commands. They are submitted when it ends."""
RenderFinish = Schedule("RenderFinish", every_mode=True)
"""The commands have been submitted. The window is shown the frame when it ends."""


@external
@dataclass(frozen=True)
class RenderWorld:
    """A resource of the game's world, through which systems in Extract reach the other."""

    world: World
    """The render app's world."""
    frame: RenderFrame = field(repr=False)
    """The frame that is about to be drawn."""
    _game: World = field(repr=False)
