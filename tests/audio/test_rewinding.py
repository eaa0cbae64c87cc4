"""What is heard after a restore, or after a save has replaced the world."""

import numpy as np
import pytest

from covey import Component, Coroutines, Resource, Startup, System, Time, Update, World, wait_until
from covey.assets import Assets
from covey.audio import Audio, Sound, SoundPlayer, Voice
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


def test_a_sound_that_had_ended_stays_silent_after_a_load(new_game, files, tmp_path):
    (tmp_path / "beep.wav").write_bytes(files.wav([0.25] * 100, rate=1000))
    game, later = new_game(), new_game()
    game.world.spawn(SoundPlayer(game.server.load("beep.wav")))
    assert [game.frame().any() for _ in range(3)] == [True, False, False]
    save(game.world, tmp_path / "game.covey")
    load(later.world, tmp_path / "game.covey", replace=True)
    assert not later.frame().any() and not later.audio.voices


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


class Subtitles(Resource):
    lines: list[tuple[int, float]]
    hum: Voice | None = None


def named(world, name):
    return world.resource(Assets[Sound]).add(Sound(np.full(450, 0.25), rate=1000), name=name)


async def talk(world, line):
    audio, subtitles = world.resource(Audio), world.resource(Subtitles)
    hum = subtitles.hum = audio.play(line, volume=0.0, looping=True)
    for pitch in (1.0, 2.0):
        voice = audio.play(line, pitch=pitch)
        await wait_until(lambda voice=voice: voice.done)
        subtitles.lines.append((world.resource(Time).frame, voice.position))
    hum.volume = 0.5
    hum.stop()
    subtitles.lines.append((0, hum.done))


def start_talk(world: World, coroutines: Coroutines):
    coroutines.start(talk(world, named(world, "line")))


def talking(game, frames):
    game.app.insert_resource(Subtitles([])).add_systems(Startup, start_talk)
    for _ in range(frames):
        game.frame()
    return game


def lines_after(game, frames=12):
    for _ in range(frames):
        game.frame()
    return game.world.resource(Subtitles).lines


@pytest.mark.parametrize("frames", [1, 3, 6, 8])
def test_a_coroutine_that_waits_for_voices_goes_on_as_it_did(new_game, frames, tmp_path, caplog):
    game, path = talking(new_game(), frames), tmp_path / "talk.covey"
    snapshot = game.world.snapshot()
    save(game.world, path)
    expected = list(lines_after(game))
    assert expected == [(7, 0.45), (11, 0.45), (0, True)]
    game.world.restore(snapshot)
    assert lines_after(game) == expected
    for each in (game, talking(new_game(), 0), talking(new_game(), 0)):
        load(each.world, path, replace=True)
        save(each.world, path)
        assert each.world.resource(Subtitles).hum is None
        assert lines_after(each) == expected
    assert not caplog.records


def test_a_voice_that_has_ended_since_keeps_time_but_is_not_heard_again(game):
    voice = game.audio.play(game.steady(seconds=0.3))
    game.frame()
    saved = game.world.snapshot()
    for _ in range(5):
        game.frame()
    game.world.restore(saved)
    assert not game.frame().any()
    assert (game.audio.voices, voice.position) == ((voice,), 0.1)


def test_voices_do_not_pile_up_as_a_game_is_saved_and_loaded(game, tmp_path):
    game.audio.play(named(game.world, "jingle"))
    game.audio.play(game.steady())
    game.frame()
    for _ in range(5):
        save(game.world, tmp_path / "game.covey")
        load(game.world, tmp_path / "game.covey", replace=True)
    assert len(game.audio.voices) == 2


class Jukebox(System):
    def start(self, world: World):
        self.music = world.resource(Audio).play(named(world, "music"), looping=True)

    def update(self): ...


def test_the_holder_of_a_loop_keeps_the_one_that_is_playing(game, tmp_path):
    game.app.add_systems(Update, jukebox := Jukebox())
    game.frame()
    saved = game.world.snapshot()
    save(game.world, tmp_path / "game.covey")
    jukebox.music.stop()
    later = jukebox.music = game.audio.play(game.steady(), looping=True)
    game.world.restore(saved)
    load(game.world, tmp_path / "game.covey", replace=True)
    game.frame()
    assert game.audio.voices == (jukebox.music,) == (later,)


class Music:
    """A system that plays its sound once."""

    def __init__(self):
        self.voice = None

    def __call__(self, world: World):
        if self.voice is None:
            self.voice = world.resource(Audio).play(named(world, "music"))


class Speaker(Component):
    voices: tuple[Voice, ...]


@pytest.mark.parametrize("loads", [1, 3])
def test_after_a_load_the_games_voice_controls_what_is_heard(game, tmp_path, loads):
    game.app.add_systems(Update, music := Music())
    game.frame()
    voice = music.voice
    speaker, snapshot = game.world.spawn(Speaker((voice,))), game.world.snapshot()
    save(game.world, tmp_path / "game.covey")
    for _ in range(loads):
        music.voice.volume = 0.5
        load(game.world, tmp_path / "game.covey", replace=True)
    assert game.level() == (0.25, 0.25)
    assert (
        game.audio.voices == (music.voice,) == game.world.get(speaker, Speaker).voices == (voice,)
    )
    game.world.restore(snapshot)
    assert game.audio.voices == (music.voice,)
    music.voice.stop()
    assert game.level() == (0, 0)


def test_a_load_tells_the_voices_of_one_sound_apart(game, tmp_path):
    sound = named(game.world, "shot")
    left, right = (game.audio.play(sound, pan=pan) for pan in (-1, 1))
    speaker = game.world.spawn(Speaker((left, right)))
    game.frame()
    save(game.world, tmp_path / "game.covey")
    left.stop()
    load(game.world, tmp_path / "game.covey", replace=True)
    assert game.level()[1] > 0
    game.world.get(speaker, Speaker).voices[1].stop()
    assert game.level() == (0, 0) and len(game.audio.voices) == 1


@pytest.mark.parametrize("ending", ["stopped", "played out", "fading"])
def test_a_voice_from_another_run_takes_over_the_sound_that_is_playing(new_game, tmp_path, ending):
    first, second = new_game(), new_game()
    first.app.add_systems(Update, earlier := Music())
    for _ in range(4):
        first.frame()
    if ending == "fading":
        earlier.voice.stop(0.1)
    save(first.world, tmp_path / "game.covey")
    second.app.add_systems(Update, music := Music())
    second.frame()
    load(second.world, tmp_path / "game.covey", replace=True)
    assert second.audio.voices == (music.voice,) and music.voice.position == pytest.approx(0.3)
    if ending == "stopped":
        music.voice.stop()
    while not music.voice.done:
        level = second.level()
    assert (second.level() if ending == "stopped" else level) == (0, 0)


def test_a_sound_that_is_played_just_before_a_load_is_heard(game, tmp_path):
    click = named(game.world, "click")
    voice = game.audio.play(click)
    game.frame()
    save(game.world, tmp_path / "game.covey")
    voice.stop()
    game.frame()
    game.audio.play(click)
    load(game.world, tmp_path / "game.covey", replace=True)
    assert game.level() == (0.25, 0.25)
