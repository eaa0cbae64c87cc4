"""The Audio resource, through which all sound is played."""

import weakref
from collections.abc import Callable
from typing import ClassVar

from covey import external
from covey.assets import AssetServer, Handle, LoadState
from covey.audio.bus import DEFAULT_BUS, Bus
from covey.audio.clock import FrameAdvance, MixerClock
from covey.audio.output import Output
from covey.audio.ranges import PAN, PITCH, VOLUME
from covey.audio.sound import Sound
from covey.audio.voice import Voice
from covey.plugin import Cloner, wrong_type
from covey.plugin.kernels import CompilerExtension


def play_error(name: str, value: float) -> Exception:
    return PLAYING_RANGES[name].error_for(value)


PLAYING_RANGES = {each.name: each for each in (VOLUME, PAN, PITCH)}
_native = CompilerExtension(
    "covey.audio.rules", {}, play_error, uses=[each.ends for each in PLAYING_RANGES.values()]
)


def _as_heard(usual: float, heard: FrameAdvance) -> FrameAdvance:
    return heard


@external
class Audio:
    """Plays sounds. AudioPlugin inserts it; a system takes it as `ResMut[Audio]`."""

    _advice_when_missing: ClassVar[str] = "Call app.add_plugins(AudioPlugin())"
    __covey_views__ = ()

    def __init__(self, max_voices: int) -> None:
        self._max_voices = max_voices
        self._voices: list[Voice] = []  # oldest first
        self._master = Bus("master", None, self._adjust_all)
        self._buses = {"master": self._master}
        self._output: Output | None = None
        self._clock: MixerClock | None = None
        self._revision = -1
        # A replay sets this. It has the resource Headless only if the recorded run had it.
        self._is_heard: bool | None = None
        self._choose_progress: Callable[[float, FrameAdvance], FrameAdvance] = _as_heard
        """Recording and replaying replace it. It gets what `Time` gives, and what was heard."""

    def __covey_clone__(self, cloner: Cloner) -> "Audio":
        """A clone is not heard. Its voices keep their own time all the same."""
        return cloner.by_attributes(
            self, _output=None, _clock=None, _is_heard=False, _choose_progress=_as_heard
        )

    @property
    def master(self) -> Bus:
        """The bus that all other buses go through."""
        return self._master

    @property
    def voices(self) -> tuple[Voice, ...]:
        """The voices that are not done, oldest first."""
        return tuple(voice for voice in self._voices if not voice.done)

    def bus(self, name: str) -> Bus:
        """Return the bus of that name, which is made when it is first asked for."""
        if not isinstance(name, str):
            raise wrong_type("bus", "a name", name)
        if name not in self._buses:
            self._buses[name] = Bus(name, self._master, self._adjust_all)
        return self._buses[name]

    @_native
    def play(
        self,
        sound: Handle[Sound],
        *,
        volume: float = 1.0,
        pan: float = 0.0,
        pitch: float = 1.0,
        looping: bool = False,
        bus: str = DEFAULT_BUS,
    ) -> Voice:
        """Start a sound as this frame ends, or once it has loaded. One that failed is silent."""
        if not isinstance(sound, Handle):
            advice = "Get one from AssetServer.load(path), or from Assets[Sound].add(sound)."
            raise wrong_type("play", "the Handle of a Sound", sound, advice)
        voice = Voice(sound, volume, pan, pitch, looping, self.bus(bus))
        self._voices.append(voice)
        return voice

    def _adjust_all(self) -> None:
        for voice in self._voices:
            voice._adjust()

    def _advance(self, usual: float, stall: float, is_real_time: bool) -> None:
        """Move the voices on by a frame. `stall` is the part of it that `Time` has dropped."""
        if self._clock is None:
            heard = FrameAdvance(usual + stall, {})
        else:
            heard = self._clock.advance(self._voices, usual + stall, is_real_time)
        if self._voices:
            seconds, corrections = self._choose_progress(usual, heard)
            for place, voice in enumerate(self._voices):
                voice._advance(seconds, corrections.get(place, 0.0))
            self._voices = [voice for voice in self._voices if voice._handle is not None]

    def _room(self) -> int:
        return self._max_voices - len(self._voices)

    def _start_due(self, server: AssetServer, is_heard: bool, errors: list[Exception]) -> None:
        """Start the voices whose sounds are ready, as far as the limit allows."""
        due = self._find_due(server, errors)
        if self._room() < 0:
            self._shed(due)
        if is_heard and due and self._output is None:
            # Voices that have ended are still heard for a moment, hence the extra channels.
            self._output = Output(2 * self._max_voices)
        if self._clock is None and self._output is not None:
            weakref.finalize(self, self._output.close)  # It also runs as the interpreter exits.
            self._clock = MixerClock(self._output.mixer)
        mixer = self._output.mixer if is_heard and self._output is not None else None
        for voice, sound in due.items():
            if not voice.done:
                voice._start(sound, mixer)
        if mixer is not None:
            channels = [voice._channel for voice in self._voices]
            mixer.update([each for each in channels if each is not None and not each.has_started])

    def _recover(self) -> None:
        """Ctrl-C may have come between any change and its effect on the mixer."""
        self._revision = -1
        for voice in self._voices:
            voice._update_channel()
            if voice._until_stopped == 0.0:
                voice._finish()

    def _find_due(self, server: AssetServer, errors: list[Exception]) -> dict[Voice, Sound]:
        """Voices that have waited for their sounds, and loops whose sounds were replaced."""
        may_be_replaced, self._revision = self._revision != server.revision, server.revision
        due = {}
        for voice in self._voices:
            may_restart = may_be_replaced and voice._looping and not voice._is_stopping()
            if voice._handle is None or not (voice._sound is None or may_restart):
                continue
            state, sound = server.look_up(voice._handle.id)
            if isinstance(sound, Sound):
                if sound is not voice._sound:
                    due[voice] = sound
            elif state is not LoadState.LOADING:
                if sound is not None:
                    kind = type(sound).__name__
                    errors.append(
                        TypeError(f"{voice._handle} cannot be played: it is {kind}, not Sound.")
                    )
                voice.stop()
        return due

    def _shed(self, due: dict[Voice, Sound]) -> None:
        """Stop the voices that will be missed least. Of equals, the newest go."""
        ranked = sorted(self.voices, key=lambda each: each._dispensability(due.get(each)))
        for voice in ranked[self._max_voices :]:
            voice.stop()

    def _close(self) -> None:
        for voice in self._voices:
            voice.stop()
        if self._output is not None:
            self._output.close()
