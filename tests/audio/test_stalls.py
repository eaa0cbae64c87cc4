"""Voices on the real clock, while the game or the device stalls. The clock is simulated."""

from types import SimpleNamespace

import numpy as np
import pytest
from pytest import approx

from covey import Headless, Res, ResMut, Resource, Time, Update
from covey.audio import Audio
from covey.replay import record, replay


class Player:
    """Plays a game on the simulated clock. Its sound is a ramp, so a sample tells the position."""

    def __init__(self, game, clock):
        self.game, self.clock = game, clock
        self.ramp = game.add(np.arange(100_000) / 100_000)
        self.has_device = True
        self.heard = 0.0
        self.in_next_frame = []

        def act() -> None:
            while self.in_next_frame:
                self.in_next_frame.pop(0)()

        game.app.add_systems(Update, act)

    def wait(self, seconds):
        self.clock.now += seconds
        if self.has_device and self.game.audio._output is not None:
            self.heard = 100 * self.game.audio._output.mixer.mix(round(1000 * seconds))[-1, 0]

    def run(self, frames):
        for _ in range(frames):
            self.wait(0.02)
            self.game.app.update()


@pytest.fixture
def player(game, monkeypatch):
    clock = SimpleNamespace(now=0.0, perf_counter=lambda: clock.now)
    monkeypatch.setattr("covey.app.app.real_time", clock)
    monkeypatch.setattr("covey.audio.clock.perf_counter", clock.perf_counter)
    return Player(game, clock)


@pytest.mark.parametrize("is_paused", [False, True])
@pytest.mark.parametrize("where", ["between frames", "in a frame"])
def test_a_voice_counts_a_stall_of_the_game_once(game, player, where, is_paused):
    voice = game.audio.play(player.ramp, pitch=2)
    game.world.resource(Time).paused = is_paused
    player.run(6)
    if where == "in a frame":
        player.in_next_frame.append(lambda: player.wait(3))
    else:
        player.wait(3)
    for _ in range(3):
        player.run(1)
        assert voice.position == approx(player.heard, abs=0.01) and voice.position > 6


@pytest.mark.parametrize("has_device", [False, True])
def test_a_stall_before_a_voice_began_does_not_count(game, player, has_device):
    player.has_device = has_device
    voice = game.audio.play(player.ramp)
    player.in_next_frame.append(lambda: player.wait(3))
    player.run(6)
    assert voice.position == approx(0.1)


@pytest.mark.parametrize("is_heard", [False, True])
def test_a_stall_counts_by_whether_the_voice_was_paused_during_it(game, player, is_heard):
    voice = game.audio.play(player.ramp)
    player.run(6)
    player.in_next_frame += [
        lambda: setattr(voice, "paused", not is_heard),
        lambda: player.wait(3),
        lambda: setattr(voice, "paused", is_heard),
    ]
    player.run(3)
    assert voice.position == approx(3.12 if is_heard else 0.16, abs=0.02)


@pytest.mark.parametrize("frames", [10, 200])
def test_sound_comes_back_where_the_voice_is_and_without_what_is_over(game, player, frames):
    voice = game.audio.play(player.ramp)
    player.run(6)
    player.has_device, positions = False, []
    effect = game.audio.play(game.steady(1.0, 0.05))
    for frame in range(frames + 20):
        player.has_device = frame >= frames
        player.run(1)
        positions.append(voice.position)
        assert frames == 10 or player.heard < 10
    assert effect.done and positions == sorted(positions)
    assert voice.position == approx(player.heard, abs=0.11)
    assert voice.position == approx(0.1 + 0.02 * len(positions), abs=0.21)


def test_a_suspended_process_hears_nothing_and_its_voices_wait(game, player):
    voice = game.audio.play(player.ramp)
    player.run(6)
    player.clock.now += 60
    player.run(2)
    assert voice.position == approx(0.14)


def test_a_device_with_long_buffers_loses_no_samples(game, player):
    game.audio.play(player.ramp)
    player.has_device, blocks = False, []
    player.run(1)
    for _ in range(5):
        blocks.append(game.audio._output.mixer.mix(500)[:, 0])
        player.run(25)
    np.testing.assert_allclose(np.concatenate(blocks), np.arange(2500) / 100_000, atol=1e-7)


def test_what_was_heard_before_a_restore_does_not_count(game, player):
    voice = game.audio.play(player.ramp)
    player.run(6)
    saved = game.world.snapshot()
    player.in_next_frame += [lambda: player.wait(3)]
    player.run(2)
    game.world.restore(saved)
    player.run(5)
    assert voice.position == approx(0.2)


@pytest.mark.parametrize("is_headless", [False, True])
def test_a_given_delta_counts_in_full(game, is_headless):
    if is_headless:
        game.app.insert_resource(Headless())
    voice = game.audio.play(game.steady(seconds=5))
    game.app.update(0)
    game.app.update(2.0)
    assert voice.position == 2.0


class Positions(Resource):
    total: float = 0.0


def test_a_replay_has_the_positions_that_were_heard(new_game, game, player, tmp_path):
    def add_up(audio: Res[Audio], positions: ResMut[Positions]) -> None:
        positions.total += sum(voice.position for voice in audio.voices)

    again = Player(new_game(), player.clock)
    for each in (player, again):
        each.game.app.insert_resource(Positions()).add_systems(Update, add_up)
        each.game.audio.play(each.ramp)
    with record(game.app, tmp_path / "run.replay"):
        player.run(3)
        player.wait(2)
        player.run(3)
        player.clock.now += 2
        player.run(3)
    replay(again.game.app, tmp_path / "run.replay")
    assert again.game.audio.voices[0].position == game.audio.voices[0].position == approx(2.16)
    assert again.game.world.resource(Positions) == game.world.resource(Positions)
