"""Playing by an event, and by a component."""

from covey import Component, Event, f32, field
from covey.assets import Handle
from covey.audio.bus import DEFAULT_BUS
from covey.audio.ranges import FADE, PAN, PITCH, VOLUME
from covey.audio.sound import Sound


class PlaySound(Event):
    """Plays a sound once, on the bus "effects". Compiled systems can send it."""

    sound: Handle[Sound]
    volume: f32 = 1.0
    pan: f32 = 0.0
    pitch: f32 = 1.0


class SoundPlayer(Component):
    """Plays a sound while its entity has this component, and follows changes of the fields.

    The sound fades in and out over `fade` seconds. Assigning another one cross-fades to that.
    """

    sound: Handle[Sound] | None = None
    volume: f32 = field(default=1.0, range=VOLUME.ends)
    pan: f32 = field(default=0.0, range=PAN.ends)
    pitch: f32 = field(default=1.0, range=PITCH.ends)
    looping: bool = False
    paused: bool = False
    fade: f32 = field(default=0.0, range=FADE.ends)
    bus: str = DEFAULT_BUS
