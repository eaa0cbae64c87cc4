import enum
import gc
import math

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx

from covey import (
    App,
    Component,
    DespawnOnExit,
    EventWriter,
    Headless,
    Mut,
    Query,
    State,
    Time,
    Update,
)
from covey.assets import Assets, Handle
from covey.assets.freeing import CHECK_FRAMES
from covey.audio import AudioPlugin, PlaySound, Sound, SoundPlayer

SILENCE = (0.0, 0.0)


def test_a_voice_plays_to_its_end(game):
    samples = np.linspace(-1, 1, 250)
    voice = game.audio.play(game.add(samples), volume=0.5)
    heard = np.concatenate([game.frame() for _ in range(3)])
    assert_allclose(heard[:, 1], np.r_[samples / 2, np.zeros(50)], atol=1e-7)
    assert (voice.done, voice.position, game.audio.voices) == (False, approx(0.2), (voice,))
    game.frame()
    assert (voice.done, voice.position, game.audio.voices) == (True, 0.25, ())


def test_a_voice_follows_changes(game):
    voice = game.audio.play(game.add(np.arange(1000) / 2000))
    assert game.level() == approx((99 / 2000, 99 / 2000))
    voice.volume, voice.pan, voice.pitch = 0.5, -1, 2
    assert game.level() == approx((298 / 4000 * math.sqrt(2), 0))
    voice.paused = True
    position = voice.position
    assert (game.level(), voice.position) == (SILENCE, position)
    voice.paused, voice.looping = False, True
    for _ in range(20):
        game.frame()
    assert game.frame().any() and not voice.done
    voice.stop()
    assert voice.done and game.level() == SILENCE


def test_fading_in_and_out(game):
    voice = game.audio.play(game.steady(1.0), volume=0, looping=True)
    voice.fade_to(0.8, 0.4)
    assert_allclose(game.frame()[:, 0], np.arange(1, 101) / 500, atol=1e-7)
    assert [game.level()[0] for _ in range(4)] == approx([0.4, 0.6, 0.8, 0.8])
    voice.fade_to(0.4, 0.2)
    assert (game.level()[0], voice.volume) == approx((0.6, 0.6))
    game.frame()
    voice.stop(fade=0.2)
    voice.stop(fade=5)
    assert (game.level()[0], voice.done) == (approx(0.2), False)
    assert (game.level(), voice.done) == (SILENCE, True)


def test_a_voice_that_is_stopped_before_it_starts_is_never_heard(game):
    game.audio.play(game.steady()).stop(fade=1)
    assert not game.frame().any()


def test_buses_scale_their_own_voices(game):
    game.audio.bus("music").volume = 0.5
    game.audio.play(game.steady(0.4), bus="music")
    game.audio.play(game.steady(0.1))
    assert game.level()[0] == approx(0.3)
    game.audio.master.volume = 2
    assert game.level()[0] == approx(0.6)
    game.audio.bus("effects").muted = True
    assert game.level()[0] == approx(0.4)
    game.audio.bus("effects").muted, game.audio.master.muted = False, True
    assert game.level() == SILENCE


@pytest.mark.parametrize(
    ("name", "value"),
    [("volume", -1), ("volume", math.inf), ("pan", 1.5), ("pitch", 0), ("pitch", 440)]
    + [(name, math.nan) for name in ("volume", "pan", "pitch")],
)
def test_a_value_out_of_range_raises_and_changes_nothing(game, name, value):
    with pytest.raises(ValueError, match=f"{name} is from .* not {value}"):
        game.audio.play(game.steady(), **{name: value})
    voice = game.audio.play(game.steady())
    with pytest.raises(ValueError, match=name):
        setattr(voice, name, value)
    assert game.level() == (0.25, 0.25)


def test_other_mistakes(game):
    voice = game.audio.play(game.steady())
    with pytest.raises(TypeError, match=r"AssetServer\.load"):
        game.audio.play("coin.wav")
    with pytest.raises(TypeError, match="volume takes a number"):
        game.audio.master.volume = "loud"
    with pytest.raises(ValueError, match="fade"):
        voice.stop(fade=math.nan)
    with pytest.raises(AttributeError):
        voice.volumn = 1
    with pytest.raises(ValueError, match="max_voices"):
        AudioPlugin(max_voices=0)
    with pytest.raises(ValueError, match="AudioPlugin already"):
        game.app.add_plugins(AudioPlugin(max_voices=3))


def test_playing_another_type_of_asset_raises_once(game):
    class Level: ...

    game.server.add_type(Level)
    game.audio.play(game.world.resource(Assets[Level]).add(Level()))
    with pytest.raises(TypeError, match="Level, not Sound"):
        game.frame()
    assert game.level() == SILENCE


def test_a_sound_starts_when_it_has_loaded(game, files, tmp_path, monkeypatch):
    (tmp_path / "a.wav").write_bytes(files.wav(np.full(50, 0.5), 1000))
    voice = game.audio.play(game.server.load("a.wav"))
    with monkeypatch.context() as patch:
        patch.setattr(game.server, "_choose_ids", list)
        assert not any(game.frame().any() for _ in range(3)) and not voice.done
    assert game.frame()[:, 0].tolist() == [0.5] * 50 + [0] * 50


def test_a_failed_sound_is_silent(game):
    voice = game.audio.play(game.server.load("missing.wav"), looping=True)
    assert not game.frame().any() and voice.done


def test_a_voice_keeps_its_asset_only_while_it_plays(game):
    voice = game.audio.play(game.steady(), looping=True)

    def sounds_left():
        gc.collect()
        for _ in range(3 * CHECK_FRAMES):
            game.app.update(0.1)
        return len(game.world.resource(Assets[Sound]))

    assert sounds_left() == 1
    voice.stop()
    assert sounds_left() == 0


def test_a_loop_follows_a_replaced_sound(game):
    handle = game.steady(0.25)
    game.audio.play(handle, looping=True)
    game.frame()
    game.world.resource(Assets[Sound]).replace(handle, Sound([0.5], 1000))
    assert game.level() == (0.5, 0.5)


def test_the_most_played_effect_gives_way_but_not_music(new_game):
    game = new_game(max_voices=4)
    loop = game.audio.play(game.steady(0.01, 0.15), looping=True)
    song = game.audio.play(game.steady(0.02, 10.5))
    for _ in range(95):
        game.frame()
    slow, quick = game.audio.play(game.steady(0.04, 5)), game.audio.play(game.steady(0.08, 1))
    game.frame()
    new = game.audio.play(game.steady(0.16))
    assert game.level()[0] == approx(0.23)
    assert quick.done and game.audio.voices == (loop, song, slow, new)


def test_a_flood_stays_within_the_limit(game):
    handle = game.steady(0.001)
    for _ in range(5):
        for _ in range(500):
            game.world.send(PlaySound(handle))
        assert game.level()[0] == approx(0.064, rel=1e-4)
        assert len(game.audio.voices) == 64


class Bell(Component):
    sound: Handle[Sound]


def test_systems_send_sounds(game, mode):
    @mode
    def ring(bells: Query[Bell], sounds: EventWriter[PlaySound]) -> None:
        for bell in bells:
            sounds.send(PlaySound(bell.sound, volume=0.5, pan=1.0, pitch=2.0))

    game.world.spawn(Bell(game.steady(0.5, 0.1)))
    game.app.add_systems(Update, ring)
    assert_allclose(game.frame(), [[0, math.sqrt(2) / 4]] * 50 + [[0, 0]] * 50, atol=1e-7)


def test_a_bad_event_or_component_raises_but_the_rest_play(game):
    game.world.send(PlaySound(game.steady(), pan=math.nan))
    game.world.send(PlaySound(game.steady()))
    with pytest.raises(ValueError, match=r"In PlaySound.*pan is from -1 to 1"):
        game.frame()
    entity = game.world.spawn(SoundPlayer(game.steady(), pitch=0))
    game.world.spawn(SoundPlayer(game.steady()))
    with pytest.raises(ValueError, match=r"SoundPlayer of Entity\(1\), pitch"):
        game.frame()
    assert game.level() == (0.5, 0.5)
    game.world.get(entity, SoundPlayer).pitch = 1
    assert game.level() == (0.75, 0.75)


def test_a_player_follows_a_system(game, mode):
    @mode
    def halve(players: Query[Mut[SoundPlayer]]) -> None:
        for player in players:
            player.volume /= 2

    game.app.add_systems(Update, halve).world.spawn(SoundPlayer(game.steady(1.0)))
    assert [game.level()[0] for _ in range(3)] == [0.5, 0.25, 0.125]


def test_a_player_follows_its_fields_and_its_removal(game):
    entity = game.world.spawn(SoundPlayer())
    player = game.world.get(entity, SoundPlayer)
    assert game.level() == SILENCE
    player.sound, player.looping = game.steady(0.25, 0.05), True
    assert game.level() == (0.25, 0.25)
    player.sound = game.steady(0.5)
    assert game.level() == (0.5, 0.5)
    game.audio.bus("quiet").volume = 0.1
    player.bus, player.pan = "quiet", 1
    assert game.level() == approx((0, 0.05 * math.sqrt(2)))
    player.paused = True
    assert game.level() == SILENCE
    player.paused = False
    assert game.level() != SILENCE
    game.world.remove(entity, SoundPlayer)
    assert (game.level(), game.audio.voices) == (SILENCE, ())


def test_a_finished_player_plays_again_only_when_added_again(game):
    handle = game.steady(0.25, 0.1)
    entity = game.world.spawn(SoundPlayer(handle))
    assert [game.level()[0] for _ in range(2)] == [0.25, 0]
    game.world.get(entity, SoundPlayer).volume = 0.5
    assert game.level() == SILENCE
    game.world.remove(entity, SoundPlayer)
    game.world.insert(entity, SoundPlayer(handle))
    assert game.level() == (0.25, 0.25)


def test_music_fades_in_and_ends_with_its_state(game):
    Screen = enum.Enum("Screen", "MENU PLAYING")
    game.app.init_state(Screen.MENU)
    music = SoundPlayer(game.steady(0.5), looping=True, fade=0.25)
    entity = game.world.spawn(music, DespawnOnExit(Screen.MENU))
    assert game.level()[0] == approx(0.2)
    game.world.get(entity, SoundPlayer).pitch = 2
    assert [game.level()[0] for _ in range(2)] == approx([0.4, 0.5])
    game.world.resource(State[Screen]).set(Screen.PLAYING)
    assert [game.level()[0] for _ in range(4)] == approx([0.3, 0.1, 0, 0])
    assert game.audio.voices == ()


def test_a_looping_player_comes_back_when_there_is_room(new_game):
    game = new_game(max_voices=1)
    game.world.spawn(SoundPlayer(game.steady(0.5), volume=0.5, looping=True))
    game.frame()
    louder = game.audio.play(game.steady(0.75), looping=True)
    assert [game.level()[0] for _ in range(2)] == [0.75, 0.75]
    louder.stop()
    assert game.level()[0] == 0.25


def test_a_looping_player_starts_once_its_file_is_mended(game, files, tmp_path):
    handle = game.server.load("hum.wav")
    game.world.spawn(SoundPlayer(handle, looping=True))
    assert [game.level() for _ in range(2)] == [SILENCE] * 2
    (tmp_path / "hum.wav").write_bytes(files.wav([0.5], 1000))
    game.server.reload(handle)
    assert game.level() == (0.5, 0.5)


@pytest.mark.parametrize(("scale", "paused"), [(1, False), (0.25, False), (0, False), (1, True)])
def test_headless_voices_end_in_real_time_and_open_nothing(game, scale, paused):
    game.app.insert_resource(Headless())
    game.world.resource(Time).scale, game.world.resource(Time).paused = scale, paused
    voice = game.audio.play(game.steady(seconds=1), pitch=2)
    for _ in range(30):
        game.app.update(1 / 60)
    assert not voice.done
    game.app.update(1 / 60)
    assert voice.done and game.audio._voices == [] and game.audio._output is None


def test_voices_do_not_depend_on_how_much_the_device_has_taken(new_game):
    def history(frames_taken):
        game = new_game()
        voice = game.audio.play(game.steady(seconds=0.35))
        for _ in range(6):
            game.app.update(0.1)
            game.audio._output.mixer.mix(frames_taken)
            yield voice.done, voice.position, game.world.checksum()

    assert list(history(0)) == list(history(5000))


def test_the_plugin_stands_alone_without_ambiguities():
    with App().add_plugins(AudioPlugin()) as app:
        app.update()
        assert app.ambiguities() == []
