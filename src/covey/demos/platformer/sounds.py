"""Sounds and music worked out with NumPy, and when to play them."""

import numpy as np
from numpy.typing import NDArray

from covey import App, EventReader, EventWriter, Mode, Res, ResMut, Resource, Startup, Update
from covey.assets import Assets, Handle
from covey.audio import Audio, PlaySound, Sound
from covey.demos.platformer.model import Cue, Happened, Progress

RATE = 22050
CLIMB = (0, 2, 4, 7, 9)  # Each ember is a note higher, in semitones.
# Four bars in A minor. Notes are semitones above 440 Hz.
CHORDS = ((-12, -5, 0, 3), (-16, -9, -4, 0), (-9, -2, 3, 7), (-14, -7, -2, 2))
PICKING = (0, 1, 2, 3, 2, 1, 3, 2)


def tone(note: float, seconds: float, slide: float = 0.0, edge: float = 0.4) -> NDArray[np.float64]:
    """A plucked note. It bends by `slide` times its pitch, and `edge` makes it brighter."""
    progress = np.linspace(0, 1, round(RATE * seconds))
    loudness = np.minimum(progress * seconds / 0.004, 1) * (1 - progress) ** 3
    phase = 2 * np.pi * 440 * 2 ** (note / 12) * seconds * (progress + slide * progress**2 / 2)
    return 0.22 * loudness * (np.sin(phase) + edge * np.sin(3 * phase + np.sin(phase)))


def tune(*notes: float, beat: float, ring: float, edge: float = 0.4) -> NDArray[np.float64]:
    """A note on each beat, which rings on over the next ones."""
    step = round(RATE * beat)
    samples = np.zeros(step * len(notes) + round(RATE * ring))
    tones = {note: tone(note, ring, edge=edge) for note in notes}
    for number, note in enumerate(notes):
        samples[number * step :][: len(tones[note])] += tones[note]
    return samples


def music(ring: float = 1.4) -> NDArray[np.float64]:
    notes = [chord[string] for chord in CHORDS for string in PICKING]
    samples = tune(*notes, beat=0.3, ring=ring, edge=0.08)
    tail = round(RATE * ring)
    samples[:tail] += samples[-tail:]  # The last notes ring on into the first, so that it loops.
    return samples[:-tail]


class Sounds(Resource):
    cues: dict[Cue, Handle[Sound]]
    music: Handle[Sound]


def start_music(sounds: Res[Sounds], audio: ResMut[Audio]) -> None:
    audio.play(sounds.music, volume=0.3, looping=True, bus="music")


def play_sounds(
    sounds: Res[Sounds],
    progress: Res[Progress],
    events: EventReader[Happened],
    speaker: EventWriter[PlaySound],
) -> None:
    for event in events:
        note = CLIMB[progress.embers % len(CLIMB)] if event.cue is Cue.EMBER else 0
        speaker.send(PlaySound(sounds.cues[event.cue], pitch=2 ** (note / 12)))


def plugin(app: App) -> None:
    add = app.world.resource(Assets[Sound]).add
    waves = {
        Cue.JUMP: tone(-7, 0.18, slide=1.2),
        Cue.LAND: tone(-24, 0.09, slide=-0.4),
        Cue.EMBER: tune(15, 22, beat=0.05, ring=0.25, edge=0.1),
        Cue.STOMP: tone(-2, 0.2, slide=-0.8, edge=0.9),
        Cue.HURT: tune(-5, -11, -17, beat=0.07, ring=0.2, edge=0.9),
        Cue.CAMP: tune(3, 7, 10, 15, beat=0.08, ring=0.6),
        Cue.BLAZE: tune(-9, -2, 3, 7, 10, 15, 19, 22, 27, beat=0.09, ring=1.6, edge=0.2),
    }
    # With names, they are the same assets in every run, and so a save can refer to them.
    cues = {cue: add(Sound(wave, RATE), name=cue.name) for cue, wave in waves.items()}
    app.insert_resource(Sounds(cues, add(Sound(music(), RATE), name="music")))
    # An editor opens the game in another mode, and wants no music.
    app.add_systems(Startup, start_music, modes=Mode.PLAY).add_systems(Update, play_sounds)
