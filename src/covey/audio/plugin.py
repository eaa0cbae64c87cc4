"""The system that plays each frame's sounds, and the plugin that adds it."""

from dataclasses import dataclass

from covey import (
    App,
    Changed,
    Entity,
    EventReader,
    Headless,
    Last,
    Query,
    Removed,
    Res,
    ResMut,
    System,
    Time,
    external,
)
from covey.assets import AssetPlugin, AssetServer
from covey.audio.audio import Audio
from covey.audio.components import PlaySound, SoundPlayer
from covey.audio.players import Players
from covey.audio.saving import OneShotVoices
from covey.audio.sound import SoundLoader
from covey.plugin import EVERY_MODE
from covey.plugin.frames import FRAME_SECONDS, LONGEST_FRAME, FrameStatus, frame_status

_MOST_VOICES = 1024


@external
class PlaySounds(System):
    """Turns events and components into voices, and hands the voices to the mixer."""

    def __init__(self, audio: Audio, players: Players, frame: FrameStatus) -> None:
        self._audio = audio
        self._players = players
        self._frame = frame
        self._interruptions = 0

    def update(
        self,
        audio: ResMut[Audio],
        server: Res[AssetServer],
        time: Res[Time],
        headless: Res[Headless] | None,
        requests: EventReader[PlaySound],
        changed: Query[tuple[Entity, SoundPlayer], Changed[SoundPlayer]],
        every: Query[tuple[Entity, SoundPlayer]],
        removed: Removed[SoundPlayer],
    ) -> None:
        errors: list[Exception] = []  # One bad request must not silence the others.
        if self._interruptions != self._frame.interruptions:
            audio._recover()
            self._interruptions, self._players.is_rewound = self._frame.interruptions, True
        if audio._voices or audio._output is not None:
            self._advance(audio, time, headless is not None)
        for entity in removed:
            self._players.forget(entity)
        due, self._players.is_rewound = every if self._players.is_rewound else changed, False
        for entity, player in due:
            try:
                self._players.follow(audio, entity, player)
            except (TypeError, ValueError) as error:
                if entity in changed:  # Any other has been reported before the restore or the load.
                    errors.append(type(error)(f"In the SoundPlayer of {entity!r}, {error}"))
        for request in requests:
            try:
                audio.play(
                    request.sound, volume=request.volume, pan=request.pan, pitch=request.pitch
                )
            except ValueError as error:
                errors.append(ValueError(f"In {request!r}, {error}"))
        self._players.revive_loops(audio)
        if audio._voices or audio._output is not None:
            is_heard = headless is None if audio._is_heard is None else audio._is_heard
            audio._start_due(server, is_heard, errors)
        if errors:
            raise errors[0]

    def _advance(self, audio: Audio, time: Time, is_headless: bool) -> None:
        """Sound keeps its pace in slow motion, and goes on while the game's time stands still."""
        given = self._frame.given_delta
        if time.scale > 0.0 and not time.paused:
            usual, stall = time.delta / time.scale, max(0.0, given - LONGEST_FRAME)
        else:
            usual, stall = FRAME_SECONDS if is_headless else given, 0.0
        audio._advance(usual, stall, is_real_time=given == self._frame.measured_delta)

    def stop(self) -> None:
        self._audio._close()


@dataclass(frozen=True)
class AudioPlugin:
    """Loads sounds, and plays up to `max_voices` at once. It inserts the resource `Audio`."""

    max_voices: int = 64

    is_unique = True

    def __post_init__(self) -> None:
        if not (isinstance(self.max_voices, int) and 1 <= self.max_voices <= _MOST_VOICES):
            raise ValueError(
                f"max_voices is a whole number from 1 to {_MOST_VOICES}, not {self.max_voices!r}."
            )

    def build(self, app: App) -> None:
        """Add the sound loader, the Audio resource, and the system that plays sounds."""
        app.require_plugin(AssetPlugin)
        server = app.world.resource(AssetServer)
        server.add_loader(SoundLoader())
        audio = Audio(self.max_voices)
        app.insert_resource(audio)
        players = Players(audio, server)
        app.world.add_extension(players)
        app.world.add_extension(OneShotVoices(audio, players, server))
        app.add_systems(Last, PlaySounds(audio, players, frame_status(app)), modes=EVERY_MODE)
