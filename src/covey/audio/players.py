"""Keeping a voice in step with each SoundPlayer."""

from dataclasses import dataclass, replace
from typing import Any

from covey import Entity
from covey.assets import AssetServer, Handle
from covey.audio.audio import Audio
from covey.audio.components import SoundPlayer
from covey.audio.ranges import FADE, PAN, PITCH, VOLUME
from covey.audio.sound import Sound
from covey.audio.voice import Voice
from covey.plugin import Rewindable


@dataclass(slots=True)
class _Playing:
    sound: Handle[Sound]
    voice: Voice
    fade: float


class Players(Rewindable):
    def __init__(self, audio: Audio, server: AssetServer) -> None:
        self._audio, self._server = audio, server
        self.is_rewound = False
        """Every component has to be followed, whatever its stamps say."""
        self._playing: dict[Entity, _Playing] = {}

    def capture(self) -> dict[Entity, tuple[_Playing, bool]]:
        return {entity: (replace(each), each.voice.done) for entity, each in self._playing.items()}

    def rewind(self, captured: dict[Entity, tuple[_Playing, bool]] | None) -> None:
        """What has played all along goes on. What was cut off since then begins again."""
        captured, self.is_rewound = captured or {}, True
        for entity, playing in list(self._playing.items()):
            if entity not in captured or captured[entity][0].sound is not playing.sound:
                self._playing.pop(entity).voice.stop()
        for entity, (playing, was_done) in captured.items():
            if entity not in self._playing:
                playing.voice.stop()  # It may still be fading out.
                if was_done:
                    self._playing[entity] = replace(playing)

    def to_save(self) -> Any:
        """The players whose sounds have ended. The others begin again after a load."""
        ended = {entity: each for entity, each in self._playing.items() if each.voice.done}
        named = ((int(entity), each.sound.path) for entity, each in ended.items())
        return [(entity, path) for entity, path in named if path is not None] or None

    def from_save(self, state: Any) -> None:
        import msgspec  # It is slow to import, and only loading needs it.

        for entity, path in msgspec.convert(state, list[tuple[int, str]]):
            sound: Handle[Sound] = self._server.handle_of(path)
            voice = Voice(sound, 1.0, 0.0, 1.0, False, self._audio.master)
            voice.stop()
            self._playing[Entity(entity)] = _Playing(sound, voice, 0.0)

    def voices(self) -> set[Voice]:
        return {each.voice for each in self._playing.values()}

    def follow(self, audio: Audio, entity: Entity, player: SoundPlayer) -> None:
        """Catch up with a component that was added or changed. A bad value changes nothing."""
        volume, pan = VOLUME.checked(player.volume), PAN.checked(player.pan)
        pitch, fade = PITCH.checked(player.pitch), FADE.checked(player.fade)
        sound, bus = player.sound, audio.bus(player.bus)
        playing = self._playing.get(entity)
        if playing is not None:
            playing.fade = fade
        if playing is None or playing.sound is not sound:
            self.forget(entity)
            if sound is None:
                return
            playing = _Playing(sound, Voice(sound, 0.0, pan, pitch, False, bus), fade)
            self._playing[entity] = playing  # First, so that Ctrl-C leaves no stray voice.
            audio._voices.append(playing.voice)
            playing.voice.fade_to(volume, fade)
        voice = playing.voice
        if volume != voice._volume:  # Writing another field must not cut a fade short.
            voice.fade_to(volume, max(0.0, voice._fade_seconds - voice._fade_elapsed))
        voice._pan, voice._pitch, voice._bus = pan, pitch, bus
        voice._looping, voice._paused = player.looping, player.paused
        voice._adjust()

    def forget(self, entity: Entity) -> None:
        if (playing := self._playing.get(entity)) is not None:
            playing.voice.stop(playing.fade)
            del self._playing[entity]

    def revive_loops(self, audio: Audio) -> None:
        """Restart loops that gave way to other voices, or whose files failed, once they can be."""
        for playing in self._playing.values():
            if audio._room() <= 0:
                break
            is_silent = playing.voice._handle is None and playing.voice._looping
            if is_silent and isinstance(self._server.look_up(playing.sound.id)[1], Sound):
                _play_again(audio, playing)


def _play_again(audio: Audio, playing: _Playing) -> None:
    old = playing.voice
    voice = playing.voice = Voice(playing.sound, 0.0, old.pan, old.pitch, True, old._bus)
    audio._voices.append(voice)
    voice.paused = old.paused
    voice.fade_to(old._volume, playing.fade)
