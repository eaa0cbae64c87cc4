"""Sounds worked out with NumPy, and when to play them."""

import numpy as np

from covey import App, EventReader, EventWriter, Res, Resource, Update
from covey.assets import Assets, Handle
from covey.audio import PlaySound, Sound
from covey.demos.breakout.model import COURT, SHOW, Hit, Impact, LevelCleared
from covey.demos.breakout.rules import BRICK_POINTS
from covey.ui import Clicked

RATE = 22050
SCALE = (0, 2, 4, 7, 9, 12, 14, 16, 19, 21, 24)  # Pentatonic, in semitones: any run is a tune.


def notes(*hertz: float, seconds: float, slide: float = 0.0) -> Sound:
    """Plucked notes, one after another. Each bends by `slide` times its pitch."""
    progress = np.linspace(0, 1, round(RATE * seconds))
    loudness = np.minimum(progress * seconds / 0.003, 1) * (1 - progress) ** 2
    phase = np.outer(hertz, 2 * np.pi * seconds * (progress + slide * progress**2 / 2))
    wave = np.sin(phase) + 0.3 * np.sin(2 * phase) + 0.15 * np.sin(3 * phase)
    return Sound((0.25 * loudness * wave).ravel(), RATE)


class Sounds(Resource):
    impacts: dict[Hit, Handle[Sound]]
    click: Handle[Sound]
    fanfare: Handle[Sound]


def play_sounds(
    sounds: Res[Sounds],
    impacts: EventReader[Impact],
    clicks: EventReader[Clicked],
    cleared: EventReader[LevelCleared],
    speaker: EventWriter[PlaySound],
) -> None:
    for impact in impacts:
        note = min(max(impact.points // BRICK_POINTS - 1, 0), len(SCALE) - 1)  # Combos climb.
        pitch = 2 ** (SCALE[note] / 12)
        speaker.send(
            PlaySound(sounds.impacts[impact.hit], pan=impact.place.x / COURT.x, pitch=pitch)
        )
    for _ in clicks:
        speaker.send(PlaySound(sounds.click))
    for _ in cleared:
        speaker.send(PlaySound(sounds.fanfare))


def plugin(app: App) -> None:
    add = app.world.resource(Assets[Sound]).add
    impacts = {
        Hit.WALL: add(notes(196, seconds=0.06), name="wall"),
        Hit.PADDLE: add(notes(262, seconds=0.12, slide=0.3), name="paddle"),
        Hit.ARMOUR: add(notes(1568, 1175, seconds=0.035), name="armour"),
        Hit.BRICK: add(notes(523, seconds=0.2), name="break"),
        Hit.FLOOR: add(notes(294, 220, 147, seconds=0.18, slide=-0.2), name="floor"),
    }
    click = add(notes(659, 988, seconds=0.05), name="click")
    fanfare = add(notes(523, 659, 784, 1047, 1319, seconds=0.11), name="fanfare")
    app.insert_resource(Sounds(impacts, click, fanfare))
    app.add_systems(Update, play_sounds, in_set=SHOW)
