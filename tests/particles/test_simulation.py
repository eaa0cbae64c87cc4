"""Where particles are, against closed forms."""

import math

import numpy as np
import pytest

from covey import (
    App,
    Changed,
    Color,
    Entity,
    Mode,
    Mut,
    PostUpdate,
    Quat,
    Query,
    Update,
    Vec2,
    Vec3,
)
from covey.particles import EmitterShape, ParticleEmitter, ParticlePlugin, simulate_particles
from covey.particles.pool import ParticlePool
from covey.particles.simulation import check_emitters
from covey.scene import load, save
from covey.transform import Transform

EXACT = {"spread": 0, "speed_variation": 0, "life_variation": 0}


class Game:
    def __init__(self, threads=1, **options):
        self.app = App(threads=threads, **options).add_plugins(ParticlePlugin())
        self.world = self.app.world

    def spawn(self, place=None, **fields):
        self.entity = self.world.spawn(ParticleEmitter(**fields), place or Transform())
        return self.world.get(self.entity, ParticleEmitter)

    def play(self, seconds, hz=60):
        for _ in range(round(seconds * hz)):
            self.app.update(1 / hz)

    def particles(self, entity=None):
        """Columns of x, y, the velocity's parts, the age and the life."""
        return self.world.resource(ParticlePool).living(entity or self.entity).T


@pytest.fixture
def game():
    game = Game()
    with game.app:
        yield game


@pytest.mark.parametrize("hz", [5, 60, 240])
@pytest.mark.parametrize("drag", [0, 0.001, 3])
def test_paths_follow_the_closed_form_at_any_frame_rate(game, hz, drag):
    fields = {"direction": 0.5, "speed": 100, "gravity": Vec2(20, -90), "drag": drag}
    game.spawn(Transform(x=7, y=-3), rate=10, life=5, **fields, **EXACT)
    game.play(2, hz)
    t = (2 - np.arange(20) / 10)[:, np.newaxis]
    v, g = 100 * np.array([math.cos(0.5), math.sin(0.5)]), np.array([20, -90])
    if drag:
        moved = g / drag * t + (v - g / drag) * (1 - np.exp(-drag * t)) / drag
        velocity = g / drag + (v - g / drag) * np.exp(-drag * t)
    else:
        moved, velocity = v * t + g * t * t / 2, v + g * t
    expected = np.hstack([moved + np.array([7, -3]), velocity, t])
    np.testing.assert_allclose(game.particles()[:5].T, expected, atol=0.01)


def test_random_particles_are_the_same_at_any_frame_rate_and_thread_count():
    found = []
    for hz, threads in (30, 1), (144, 2):
        game = Game(threads)
        with game.app:
            game.spawn(rate=500, area=Vec2(9, 9), drag=1)
            game.play(3, hz)
            found.append(game.particles())
    assert 450 < found[0].shape[1] < 550
    np.testing.assert_allclose(*found, atol=0.01)


def test_a_seed_always_gives_these_particles(lazy_mode, game):
    fields = {"area": Vec2(9, 5), "shape": EmitterShape.ELLIPSE, "gravity": Vec2(3, -9), "drag": 2}
    game.spawn(Transform(x=5), rate=4, seed=-7, **fields)
    game.play(0.3, hz=10)
    expected = [
        [10.764204, 27.856333, 8.2775545, 69.974556, 0.3, 0.70834506],
        [2.8454716, 7.872959, -29.942175, 131.22165, 0.050000012, 0.71673125],
    ]
    np.testing.assert_array_equal(game.particles().T, np.float32(expected))


def test_particles_are_untouched_as_other_emitters_grow_and_go(game):
    alone = Game()
    with alone.app:
        for each in game, alone:
            each.spawn(rate=2000, life=0.5, seed=1)
        kept, sizes = game.entity, []
        for frame in range(60):
            game.spawn(rate=0, burst=20_000 if frame == 20 else 30, life=0.1, despawn=True)
            game.play(1 / 60)
            alone.play(1 / 60)
            np.testing.assert_array_equal(game.particles(kept), alone.particles())
            sizes.append(len(game.world.resource(ParticlePool).seeds))
    assert sizes[-1] < max(sizes) / 3


def test_a_wrong_value_that_is_set_just_before_the_simulation_stops_it(game, caplog):
    def spoil(emitters: Query[Mut[ParticleEmitter]]):
        for emitter in emitters:
            emitter.rate = math.inf

    game.app.add_systems(PostUpdate, spoil, after=check_emitters, before=simulate_particles)
    emitter = game.spawn()
    game.play(2 / 60)
    assert emitter.count == 0
    assert "rate must be from 0" in caplog.text


def test_entities_differ_unless_they_share_a_seed(game):
    entities = [game.world.spawn(ParticleEmitter(seed=seed)) for seed in (0, 0, 5, 5, 6)]
    game.play(0.5)
    assert [game.particles(each)[0, 0] for each in entities[2:4]] == [
        game.particles(entities[2])[0, 0]
    ] * 2
    assert len({game.particles(each)[0, 0] for each in entities}) == 4


def test_values_fill_their_ranges(game):
    game.spawn(rate=0, life=2, life_variation=0.5, speed=100, speed_variation=0.2).emit(20_000)
    game.app.update(0)
    _, _, across, along, _, life = game.particles()
    for values, low, high in (
        (life, 1, 3),
        (np.hypot(across, along), 80, 120),
        (np.arctan2(along, across), math.pi / 2 - 0.4, math.pi / 2 + 0.4),
    ):
        shares = np.linspace(0, 1, 5)
        np.testing.assert_allclose(
            (np.quantile(values, shares) - low) / (high - low), shares, atol=0.015
        )


@pytest.mark.parametrize(
    ("shape", "within_half", "furthest"),
    [
        (EmitterShape.BOX, math.pi / 16, 2**0.5),
        (EmitterShape.ELLIPSE, 0.25, 1),
        (EmitterShape.RING, 0, 1),
    ],
)
def test_shapes_are_covered_evenly(game, shape, within_half, furthest):
    game.spawn(rate=0, area=Vec2(40, 20), shape=shape, outward=True, **EXACT).emit(20_000)
    game.app.update(0)
    x, y, across, along, _, _ = game.particles()
    radius = np.hypot(x / 20, y / 10)
    assert (radius < 0.5).mean() == pytest.approx(within_half, abs=0.01)
    assert radius.max() == pytest.approx(furthest, abs=0.02)
    np.testing.assert_allclose([across, along], 120 * np.array([x, y]) / np.hypot(x, y), atol=0.01)


def test_a_fast_emitter_leaves_an_even_trail(game):
    game.spawn(rate=600, speed=0, **EXACT)
    game.app.update(0)
    for frame in range(1, 4):
        game.world.get(game.entity, Transform).x = 100 * frame
        game.play(1 / 60)
    np.testing.assert_allclose(game.particles()[0], np.arange(30) * 10, atol=0.001)


def test_they_leave_a_turned_and_scaled_emitter_its_way(game):
    place = Transform(rotation=Quat.from_rotation_z(math.pi / 2), scale=Vec3(2, 2, 1))
    game.spawn(place, rate=0, burst=1, direction=0, speed=10, gravity=Vec2(8, 0), **EXACT)
    game.play(0.5)
    np.testing.assert_allclose(game.particles()[:2, 0], [1, 10], atol=0.001)


def test_bursts_repeat_for_the_duration(game):
    emitter = game.spawn(rate=100, burst=7, burst_interval=0.1, duration=0.3, life=9, **EXACT)
    game.play(1)
    assert emitter.count == 30 + 3 * 7
    emitter.restart()
    game.play(0.05)
    assert emitter.count == 5 + 7


def test_its_clock_waits_while_it_is_not_emitting(game):
    emitter = game.spawn(rate=10, burst=5, emitting=False, life=9)
    emitter.emit(2)
    game.play(1)
    assert emitter.count == 2
    emitter.emitting = True
    game.play(1)
    assert emitter.count == 17


def test_prewarming_equals_having_played(game):
    game.spawn(seed=1, gravity=Vec2(0, -50))
    played = game.entity
    game.play(70, hz=4)
    game.spawn(seed=1, gravity=Vec2(0, -50), prewarm=70)
    game.play(0.1)
    np.testing.assert_allclose(game.particles(), game.particles(played), atol=0.01)


def test_a_one_shot_goes_when_its_particles_have(game):
    emitter = game.spawn(rate=0, burst=9, life=0.5, despawn=True, **EXACT)
    game.play(29 / 60)
    assert emitter.count == 9
    game.play(1 / 60)
    assert not game.world.is_alive(game.entity)
    game.play(1 / 60)
    assert not game.world.resource(ParticlePool).states


def test_a_stream_that_despawns_first_has_to_be_stopped(game):
    emitter = game.spawn(despawn=True, **EXACT)
    game.play(3)
    emitter.emitting = False
    game.play(0.9)
    assert emitter.count in (5, 6)
    game.play(0.1)
    assert not game.world.is_alive(game.entity)


def test_systems_steer_it(game, mode):
    @mode
    def puff(emitters: Query[Mut[ParticleEmitter]]):
        for emitter in emitters:
            if emitter.count < 10:
                emitter.emit(4)

    game.app.add_systems(Update, puff)
    emitter = game.spawn(rate=0)
    game.play(0.2)
    assert emitter.count == 12


def test_playing_is_no_change(lazy_mode, game):
    seen = []

    def watch(changed: Query[Entity, Changed[ParticleEmitter]]):
        seen.append(len(changed))

    game.app.add_systems(Update, watch)
    game.spawn()
    game.play(3 / 60)
    assert seen == [1, 0, 0]


def test_a_snapshot_has_the_particles(game):
    game.spawn().emit(50)
    game.play(0.3)
    saved = game.world.snapshot()
    game.play(0.5)
    expected, checksum = game.particles(), game.world.checksum()
    for _ in range(2):
        game.world.get(game.entity, ParticleEmitter).drag = 9
        game.play(0.1)
        game.world.restore(saved)
        game.play(0.5)
        np.testing.assert_array_equal(game.particles(), expected)
        assert game.world.checksum() == checksum


def test_a_save_goes_on_as_the_game_did(game, tmp_path):
    game.spawn(rate=0, burst=5, life=0.2)
    spent = game.entity
    game.spawn(burst=20, duration=0.6, despawn=True)
    game.play(0.5)
    save(game.world, tmp_path / "slot.covey")
    game.play(0.3)
    other = Game()
    with other.app:
        load(other.world, tmp_path / "slot.covey")
        other.play(0.3)
        assert other.particles(spent).size == 0
        found = (np.sort(each.particles(game.entity)) for each in (game, other))
        np.testing.assert_allclose(*found, atol=0.01)
        for _ in range(90):
            game.play(1 / 60)
            other.play(1 / 60)
            assert other.world.checksum() == game.world.checksum()
        assert not other.world.is_alive(game.entity)


def test_a_preview_repeats_one_shots_and_leaves_the_scene_alone(lazy_mode, game, tmp_path):
    game.app.mode = Mode.EDIT
    fields = {"rate": 0, "burst": 3, "despawn": True, "color_over_life": (Color(1, 0, 0),) * 3}
    emitter = game.spawn(**fields, **EXACT)
    game.play(0.1)
    assert emitter.count == 0
    save(game.world, tmp_path / "before.json")
    game.app.mode = Mode.PREVIEW
    game.play(2.5)
    np.testing.assert_allclose(game.particles()[4], [0.5] * 3, atol=0.02)
    save(game.world, tmp_path / "after.json")
    assert (tmp_path / "after.json").read_text() == (tmp_path / "before.json").read_text()
    game.app.mode = Mode.PLAY
    game.play(0.1)
    np.testing.assert_allclose(game.particles()[4], [0.1] * 3, atol=0.001)
    (loaded,) = load(game.world, tmp_path / "after.json")
    assert game.world.get(loaded, ParticleEmitter) == ParticleEmitter(**fields, **EXACT)


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("rate", -1, "rate must be from 0"),
        ("life", math.nan, "life must be from 0"),
        ("speed", math.inf, "speed must be"),
        ("gravity", Vec2(0, math.nan), "gravity must be finite"),
        ("burst", 10**9, "2,000,000 particles at once"),
        ("rate", 1e9, "2,000,000 particles at once"),
        ("burst_interval", 1e-12, "0.001 or more"),
        ("color_over_life", (), "1 to 256 finite Colors"),
        ("color_over_life", ((1, 0, 0),), "1 to 256 finite Colors"),
        ("size_over_life", (1, "big"), "numbers of 0 or more"),
    ],
)
def test_a_wrong_value_stops_just_that_emitter_until_it_is_mended(game, caplog, name, value, words):
    sound, emitter = game.spawn(), game.spawn(**{name: value})
    game.play(0.1)
    (message,) = caplog.messages
    assert str(game.entity) in message
    assert words in message
    assert (sound.count, emitter.count) == (6, 0)
    setattr(emitter, name, getattr(sound, name))
    game.play(0.1)
    assert emitter.count == 6


def test_a_position_that_is_not_a_number_is_named(game, caplog):
    game.spawn(Transform(x=math.nan))
    game.play(0.1)
    (message,) = caplog.messages
    assert f"{game.entity} is stopped. Its position" in message


def test_emit_has_limits(game, caplog):
    emitter = game.spawn(rate=0)
    with pytest.raises(ValueError, match="not -1"):
        emitter.emit(-1)
    emitter.emit(1_500_000)
    emitter.emit(1_500_000)
    game.app.update(0)
    assert emitter.count == 2_000_000
    assert str(game.entity) in caplog.text
