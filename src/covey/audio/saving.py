"""The voices that play once are part of the game's state, since a game may wait for their end.

Only their clocks are rewound and saved, and nothing is heard a second time. Loops stay outside the
game's state, so that its music plays on.
"""

from typing import Any, TypeAlias

from covey.assets import AssetServer, Handle
from covey.audio.audio import Audio
from covey.audio.bus import DEFAULT_BUS, Bus
from covey.audio.players import Players
from covey.audio.sound import Sound
from covey.audio.voice import Voice
from covey.plugin import Rewindable
from covey.plugin.fields import Absent, AbsentDescriptor
from covey.reflect import Descriptor

_NUMBERS = ("_position", "_until_stopped", "_fade_from", "_fade_seconds", "_fade_elapsed")
_REWOUND = (*_NUMBERS, "_handle", "_sound", "_volume", "_pan", "_pitch", "_paused", "_looping")
_Parts: TypeAlias = tuple[Handle[Sound] | None, str, bool, bool, list[float]]


class OneShotVoices(Rewindable):
    """The voices that do not loop, other than those of SoundPlayers."""

    def __init__(self, audio: Audio, players: Players, server: AssetServer) -> None:
        self._audio, self._players, self._server = audio, players, server
        self._loaded: list[Voice] = []  # Those that a load has made, which are not heard.
        self._saved_as: dict[Voice, set[tuple[float, ...]]] = {}  # to know them again in a save
        self._left_over: list[Voice] = []  # They play on from a game that a load has replaced.

    def capture(self) -> dict[Voice, list[Any]]:
        return {voice: [getattr(voice, name) for name in _REWOUND] for voice in self._voices()}

    def rewind(self, captured: dict[Voice, list[Any]] | None) -> None:
        if self._audio._clock is not None:
            self._audio._clock.is_rewound = True
        if captured is None:
            for voice in self._loaded:
                voice.stop()
            self._loaded, self._left_over = [], list(self._audio.voices)
        elif captured:
            for voice, values in captured.items():
                for name, value in zip(_REWOUND, values, strict=True):
                    setattr(voice, name, value)
                voice._update_channel()
            self._audio._voices = list(dict.fromkeys([*captured, *self._audio._voices]))

    def to_save(self) -> Any:
        voices = [each for each in self._voices() if each not in self._left_over]
        voices = list(filter(_can_be_saved, voices))
        self._saved_as = {voice: each for voice, each in self._saved_as.items() if not voice.done}
        for voice in voices:
            self._saved_as.setdefault(voice, set()).add(tuple(_numbers(voice)))
        return voices or None

    def from_save(self, state: Any) -> dict[int, Voice]:
        """A voice that is still playing takes the place of its copy, as it does in a restore."""
        if not isinstance(state, list) or not all(isinstance(each, Voice) for each in state):
            raise ValueError("It is not a list of voices.")
        for voice in state:
            voice._bus = self._audio.bus(voice._bus._name)
            if voice._handle is not None and voice._sound is _UNKNOWN:
                sound = self._server.look_up(voice._handle.id)[1]
                voice._sound = sound if isinstance(sound, Sound) else _UNKNOWN
        playing = self._pair_with_playing(state)
        for loaded, voice in playing.items():
            _take_state(voice, loaded)
        voices = [playing.get(each) or each for each in state]
        self._loaded = [each for each in state if each not in playing]
        self._left_over = [each for each in self._left_over if each not in voices]
        self._audio._voices = [each for each in self._audio._voices if each not in voices] + voices
        return {id(loaded): voice for loaded, voice in playing.items()}

    def _pair_with_playing(self, state: list[Voice]) -> dict[Voice, Voice]:
        """Give each loaded voice the one that it was saved from, or else another of its sound."""
        once = self._voices()
        free = [each for each in self._left_over if each in once or each in self._saved_as]
        pairs: dict[Voice, Voice] = {}
        for is_match in (self._was_saved_as, _could_stand_for):
            for loaded in (each for each in state if not each.done and each not in pairs):
                alike = (each for each in free if each._handle is loaded._handle)
                if (voice := next((v for v in alike if is_match(v, loaded)), None)) is not None:
                    pairs[loaded] = voice
                    free.remove(voice)
        return pairs

    def _was_saved_as(self, voice: Voice, loaded: Voice) -> bool:
        saved = self._saved_as.get(voice, ())
        return voice._bus is loaded._bus and tuple(_numbers(loaded)) in saved

    def _voices(self) -> list[Voice]:
        once = [voice for voice in self._audio.voices if not voice._looping]
        of_players = self._players.voices() if once else ()
        return [voice for voice in once if voice not in of_players]


_UNKNOWN = Sound([0.0])
"""A loaded voice that had started has this until its own is found. With this, it ends at once."""


def _could_stand_for(voice: Voice, loaded: Voice) -> bool:
    """A sound that has yet to start would never be heard, and one that fades out not for long."""
    is_heard = voice._sound is not None and not voice._is_stopping()
    return is_heard and voice._bus is loaded._bus and not voice._looping


def _take_state(voice: Voice, loaded: Voice) -> None:
    """What is heard goes on from where it is, even if the save is further on."""
    voice._is_ahead |= loaded._position > voice._position
    for name in _REWOUND:
        setattr(voice, name, getattr(loaded, name))
    voice._update_channel()
    if voice._channel is not None and voice._is_stopping():
        voice._channel.stop(voice._until_stopped)


def _numbers(voice: Voice) -> list[float]:
    return [voice._volume, voice._pan, voice._pitch, *(getattr(voice, name) for name in _NUMBERS)]


def _can_be_saved(voice: Voice) -> bool:
    return not voice._looping and (voice._handle is None or voice._handle.path is not None)


def _detached(sound: Any, bus: str, volume: float, pan: float, pitch: float) -> Voice:
    """A voice that belongs to no Audio yet."""
    return Voice(sound, volume, pan, pitch, False, Bus(bus, None, lambda: None))


class VoiceDescriptor(Descriptor):
    cls = Voice
    parts = _Parts | None
    prefix = "covey."
    is_atom = True
    is_in_scenes = False

    def split(self, value: Voice) -> _Parts | None:
        if not _can_be_saved(value):
            return None
        numbers = _numbers(value)
        return value._handle, value._bus._name, value._sound is not None, value._paused, numbers

    def join(self, parts: _Parts | None) -> Any:
        if parts is None:
            return LostVoice()
        sound, bus, has_started, paused, numbers = parts
        voice = _detached(sound, bus, *numbers[:3])
        voice._sound, voice._paused = _UNKNOWN if has_started else None, paused
        for name, number in zip(_NUMBERS, numbers[3:], strict=True):
            setattr(voice, name, number)
        return voice

    def token(self, value: Voice) -> str:
        return "None"

    def is_kept(self, value: Voice) -> bool:
        return value._looping


class LostVoice(Absent):
    """In place of a voice that a save could not hold. It acts as one that is done."""

    __slots__ = ("_voice",)

    def __init__(self) -> None:
        object.__setattr__(self, "_kind", "Voice")
        object.__setattr__(self, "_voice", _detached(None, DEFAULT_BUS, 1.0, 0.0, 1.0))

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_voice"), name)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self._voice, name, value)


class LostVoiceDescriptor(AbsentDescriptor):
    cls: Any = LostVoice

    def join(self, parts: Any) -> Any:
        return LostVoice()
