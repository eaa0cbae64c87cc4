import pytest

from covey import Color, Vec2
from covey.lighting import AmbientLight2D, LightingPlugin
from covey.particles import ParticlePlugin
from covey.sprite import Sprite


@pytest.fixture
def room(canvas):
    """A white floor in the dark, so that its pixels show the light itself."""
    room = canvas
    room.app.add_plugins(LightingPlugin(), ParticlePlugin())
    room.floor = room.spawn(Sprite(size=Vec2(4000, 4000)), z=-1)
    room.ambient = room.world.spawn(AmbientLight2D(Color(0, 0, 0)))
    return room
