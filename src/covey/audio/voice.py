"""A voice: one playing of a sound, as the game sees it."""

import math

from covey import external
from covey.assets import Handle
from covey.audio._mixer import Mixer, MixerChannel
from covey.audio.bus import Bus
from covey.audio.ranges import FADE, PAN, PITCH, VOLUME
from covey.audio.sound import LONGEST_DECODED, Sound
from covey.plugin import TIME_TOLERANCE, Cloner


@external
class Voice:
    """A sound that is playing, as `Audio.play` returns it. Assign its properties to change it.

    Its time moves on once a frame, with any sound card or none. In a game that runs on the real
    clock it follows what was heard, and a recording keeps that for the replay.
    """

    __slots__ = (
        "_bus",
        "_channel",
        "_fade_elapsed",
        "_fade_from",
        "_fade_seconds",
        "_handle",
        "_is_ahead",
        "_looping",
        "_pan",
        "_paused",
        "_pitch",
        "_position",
        "_sound",
        "_until_stopped",
        "_volume",
    )

    def __init__(
        self, sound: Handle[Sound], volume: float, pan: float, pitch: float, looping: bool, bus: Bus
    ) -> None:
        self._volume = VOLUME.checked(volume)
        self._pan = PAN.checked(pan)
        self._pitch = PITCH.checked(pitch)
        self._looping = bool(looping)
        self._paused = False
        self._bus = bus
        self._handle: Handle[Sound] | None = sound  # It keeps the asset loaded. None once done.
        self._sound: Sound | None = None  # None until it starts
        self._channel: MixerChannel | None = None  # None, too, where nothing can be heard
        self._position = 0.0
        self._is_ahead = False  # of what is heard, by a load
        self._until_stopped = math.inf
        self._fade_from = self._volume
        self._fade_seconds = self._fade_elapsed = 0.0

    def __covey_clone__(self, cloner: Cloner) -> "Voice":
        return cloner.by_attributes(self, _channel=None)

    @property
    def done(self) -> bool:
        """Whether the voice has ended, been stopped or failed to load. Changes then do nothing."""
        return self._handle is None

    @property
    def position(self) -> float:
        """How many seconds into its sound the voice is."""
        return self._position

    @property
    def volume(self) -> float:
        """The voice's volume. During a fade, it is the level reached so far."""
        if self._fade_elapsed >= self._fade_seconds:
            return self._volume
        fraction = self._fade_elapsed / self._fade_seconds
        return self._fade_from + (self._volume - self._fade_from) * fraction

    @volume.setter
    def volume(self, volume: float) -> None:
        self.fade_to(volume, 0.0)

    @property
    def pan(self) -> float:
        """Where the voice is heard, from -1 on the left to 1 on the right."""
        return self._pan

    @pan.setter
    def pan(self, pan: float) -> None:
        self._pan = PAN.checked(pan)
        self._adjust()

    @property
    def pitch(self) -> float:
        """The speed of playing: 2 is an octave up, and takes half as long."""
        return self._pitch

    @pitch.setter
    def pitch(self, pitch: float) -> None:
        self._pitch = PITCH.checked(pitch)
        self._adjust()

    @property
    def looping(self) -> bool:
        """Whether the sound begins again when it reaches its end."""
        return self._looping

    @looping.setter
    def looping(self, looping: bool) -> None:
        self._looping = bool(looping)
        self._adjust()

    @property
    def paused(self) -> bool:
        """Whether the voice is silent and keeps its position."""
        return self._paused

    @paused.setter
    def paused(self, paused: bool) -> None:
        self._paused = bool(paused)
        self._adjust()

    def fade_to(self, volume: float, seconds: float) -> None:
        """Move the volume to a new level at an even rate. The fade waits while the voice does."""
        volume, seconds = VOLUME.checked(volume), FADE.checked(seconds)
        self._fade_from, self._volume = self.volume, volume
        self._fade_seconds, self._fade_elapsed = seconds, 0.0
        if self._channel is not None:
            self._channel.fade(volume, seconds)

    def stop(self, fade: float = 0.0) -> None:
        """End the voice after fading it out. A later call can only hasten that."""
        if FADE.checked(fade) >= self._until_stopped:
            return
        if self._channel is not None:
            self._channel.stop(fade)
        self._until_stopped = float(fade)
        if fade == 0.0 or self._sound is None:
            self._finish()

    def _start(self, sound: Sound, mixer: Mixer | None) -> None:
        """Begin, or begin again with a reloaded sound. The caller starts the channel."""
        self._release(stop=True)
        if mixer is not None:
            self._channel = mixer.channel(sound._open(), sound.rate, sound.channels)
        self._sound, self._position = sound, 0.0
        self._update_channel()

    def _update_channel(self) -> None:
        if self._channel is not None:
            self._channel.fade(self.volume, 0.0)
            self._channel.fade(self._volume, max(0.0, self._fade_seconds - self._fade_elapsed))
            self._adjust()

    def _advance(self, seconds: float, correction: float) -> None:
        if self._sound is None:
            return
        if self._paused:
            if self._is_stopping():
                self._finish()
                return
            if not correction:
                return
            seconds = 0.0
        self._fade_elapsed += seconds
        self._until_stopped -= seconds
        self._position += seconds * self._pitch + correction
        duration = self._sound.duration
        if self._looping:
            self._position %= duration
        elif self._position >= duration - TIME_TOLERANCE:
            self._position = duration
            self._finish()
        if self._until_stopped <= TIME_TOLERANCE:
            self._finish()

    def _is_stopping(self) -> bool:
        return self._until_stopped < math.inf

    def _dispensability(self, starting: Sound | None) -> tuple[int, float]:
        """Where there are too many voices, those with the highest give way."""
        sound = starting or self._sound
        if self._is_stopping():
            return 2, -self._until_stopped
        if self._looping or (sound is not None and sound.duration > LONGEST_DECODED):
            return 0, -self._volume * self._bus._gain()
        return 1, 0.0 if sound is None else self._position / sound.duration

    def _adjust(self) -> None:
        if self._channel is not None:
            gain = self._bus._gain()
            self._channel.adjust(gain, self._pan, self._pitch, self._looping, self._paused)

    def _finish(self) -> None:
        """The device lags a little behind the game, so the channel is left to play out."""
        self._release(stop=self._is_ahead)
        self._handle = self._sound = None

    def _release(self, stop: bool) -> None:
        if self._channel is not None:
            if stop or self._paused:
                self._channel.stop(0.0)
            self._channel.is_spare = True
            self._channel = None
