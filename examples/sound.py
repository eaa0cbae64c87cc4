"""A compiled system plays a bleep made in code, and an entity hums while it lives.

Output:
    frame 10: 1 playing
    frame 20: 2 playing
    frame 30: 0 playing
"""

import numpy as np

from covey import App, EventWriter, Headless, Res, Resource, Time, Update, compiled
from covey.assets import Assets, Handle
from covey.audio import Audio, AudioPlugin, PlaySound, Sound, SoundPlayer


class Effects(Resource):
    bleep: Handle[Sound]


def tone(hertz: float, seconds: float) -> Sound:
    times = np.arange(round(seconds * 44100)) / 44100
    return Sound(0.3 * np.sin(2 * np.pi * hertz * times))


@compiled
def bleep(time: Res[Time], effects: Res[Effects], sounds: EventWriter[PlaySound]) -> None:
    if time.frame == 18:
        sounds.send(PlaySound(effects.bleep, pan=-0.5))


app = App().add_plugins(AudioPlugin()).add_systems(Update, bleep)
app.insert_resource(Headless())  # To hear it, leave this out and call app.run().
sounds = app.world.resource(Assets[Sound])
app.insert_resource(Effects(sounds.add(tone(880, 0.1))))
engine = app.world.spawn(SoundPlayer(sounds.add(tone(110, 1.0)), looping=True))

for frame in range(1, 31):
    if frame == 25:
        app.world.despawn(engine)
    app.update(1 / 60)
    if frame % 10 == 0:
        print(f"frame {frame}: {len(app.world.resource(Audio).voices)} playing")
