"""Sound: loading, playing and mixing."""

from covey.audio.audio import Audio
from covey.audio.bus import Bus
from covey.audio.components import PlaySound, SoundPlayer
from covey.audio.plugin import AudioPlugin
from covey.audio.sound import Sound
from covey.audio.voice import Voice

__all__ = ["Audio", "AudioPlugin", "Bus", "PlaySound", "Sound", "SoundPlayer", "Voice"]
