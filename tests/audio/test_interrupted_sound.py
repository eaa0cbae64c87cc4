from covey import ResMut, Update
from covey.assets import Assets
from covey.audio import Audio, Sound, SoundPlayer

from ..interrupting import spoiling_places


def test_ctrl_c_anywhere_in_a_frame_leaves_each_sound_as_the_game_has_it(game):
    world, sounds, made = game.world, [game.steady(0.01), game.steady(0.02)], []
    swapped, replaced = world.spawn(SoundPlayer(looping=True)), game.steady()
    game.audio.play(replaced, looping=True, bus="music")
    levels = []

    def set_volume(audio: ResMut[Audio]) -> None:
        if levels and audio.bus("music").volume != levels[-1]:
            audio.bus("music").volume = levels[-1]

    game.app.add_systems(Update, set_volume)

    def change(turn):
        while made:
            world.despawn(made.pop())
        made.append(world.spawn(SoundPlayer(sounds[turn], volume=4, looping=True)))
        world.get(swapped, SoundPlayer).sound = sounds[turn]
        world.resource(Assets[Sound]).replace(replaced, Sound([0.25 + turn / 4], 1000))
        levels.append(0.5 + turn)

    def observe():
        return round(float(game.audio._output.mixer.mix(20)[-1, 0]), 5), len(game.audio.voices)

    assert spoiling_places(game.app, change, observe) == []
