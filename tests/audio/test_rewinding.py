"""What is heard after a restore, or after a save has replaced the world."""

import pytest

from covey.audio import SoundPlayer
from covey.scene import load, save


def test_a_sound_that_has_played_all_along_goes_on_at_the_restored_volume(game):
    entity = game.world.spawn(SoundPlayer(game.steady(), looping=True))
    level, (voice,) = game.level(), game.audio.voices
    saved = game.world.snapshot()
    game.world.get(entity, SoundPlayer).volume = 0.5
    assert game.level() < level
    game.world.restore(saved)
    assert game.level() == level and game.audio.voices == (voice,)


def test_the_sound_of_an_entity_that_is_gone_stops(game):
    game.frame()
    saved = game.world.snapshot()
    game.world.spawn(SoundPlayer(game.steady(), looping=True, fade=0.5))
    game.frame()
    assert game.level() > (0, 0)
    game.world.restore(saved)
    assert game.level() == (0, 0) and not game.audio.voices


@pytest.mark.parametrize("looping", [False, True])
def test_a_sound_that_was_cut_off_plays_again_but_only_once(game, looping):
    entity = game.world.spawn(SoundPlayer(game.steady(), looping=looping))
    level, saved = game.level(), game.world.snapshot()
    game.world.get(entity, SoundPlayer).fade = 5
    game.frame()
    game.world.despawn(entity)
    game.frame()
    game.world.restore(saved)
    assert game.level() == level and len(game.audio.voices) == 1


def test_a_sound_that_had_ended_stays_silent(game):
    entity = game.world.spawn(SoundPlayer(game.steady(seconds=0.1)))
    for _ in range(3):
        game.frame()
    saved = game.world.snapshot()
    game.world.despawn(entity)
    game.frame()
    game.world.restore(saved)
    assert not game.frame().any() and not game.audio.voices


def test_an_id_that_is_issued_again_plays_its_sound_again(game):
    sound, saved = game.steady(seconds=0.2), game.world.snapshot()
    for _ in range(2):
        game.world.spawn(SoundPlayer(sound))
        assert [game.level() > (0, 0) for _ in range(4)] == [True, True, False, False]
        game.world.restore(saved)


def test_a_load_starts_the_saved_sounds_and_stops_the_others(game, files, tmp_path):
    (tmp_path / "hum.wav").write_bytes(files.wav([0.25] * 1000, rate=1000))
    game.world.spawn(SoundPlayer(game.server.load("hum.wav"), looping=True))
    level = game.level()
    save(game.world, tmp_path / "hum.covey")
    game.world.spawn(SoundPlayer(game.steady(), looping=True, fade=0.1))
    game.frame()
    load(game.world, tmp_path / "hum.covey", replace=True)
    assert game.level() == level > (0, 0) and len(game.audio.voices) == 1
