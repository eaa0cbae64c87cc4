"""Many tweens go through kernels, and must do what they do one by one."""

import copy
import math
import random

import pytest

from covey import App, Color, Component, EventReader, Last, Quat, Vec2, field, u8
from covey.scene import load, save
from covey.transform import Transform
from covey.tween import Ease, Ending, Tween, TweenFinished, TweenPlugin, plugin

from ..interrupting import spoiling_places


class Lamp(Component):
    x: float = 0.0
    level: u8 = 0
    color: Color = Color(1, 0.5, 0.25)
    loose: float = field(default=0.0, native=False)


class Fixed(Component, frozen=True):
    x: float = 0.0


COMPILED = [
    ("Lamp.level", 300),
    ("Lamp.color.a", 0),
    ("Transform.x", 8),
    ("Transform.position", Vec2(1, 2)),
    ("Transform.rotation", Quat.from_rotation_y(2)),
]


@pytest.fixture(autouse=True)
def few_are_many(monkeypatch):
    monkeypatch.setattr(plugin, "_FEWEST_BATCHED", 32)


def new_app(heard=None):
    def listen(finished: EventReader[TweenFinished]) -> None:
        heard.extend(finished)

    app = App().add_plugins(TweenPlugin())
    return app if heard is None else app.add_systems(Last, listen)


def crowd(app, ends):
    """Each target has two tweens, whose fields may overlap."""
    dice = random.Random(1)
    for _ in range(40 * len(ends)):
        target = app.world.spawn(Lamp(), Transform())
        for name, to in dice.choices(ends, k=2):
            timing = {"delay": dice.choice([0, 0.3]), "passes": dice.choice([0, 1, 2])}
            options = {"ping_pong": dice.random() < 0.5, "ending": dice.choice(list(Ending))}
            ease = dice.choice(list(Ease))
            app.world.spawn(Tween(name, to, 0.4, ease, target=target, **timing, **options))
    return app


def history(ends):
    heard = []
    app = crowd(new_app(heard), ends)
    return [app.update(0.15) or app.world.checksum() for _ in range(8)], heard


def test_kernels_give_the_results_of_one_by_one(monkeypatch, lazy_mode):
    with monkeypatch.context() as patch:
        patch.setattr(plugin, "_FEWEST_BATCHED", math.inf)
        expected = history(COMPILED)
    monkeypatch.setattr(plugin, "_SMALL_BATCH", 0)
    monkeypatch.delattr(plugin, "_advance")  # No tween may be left to it.
    assert history(COMPILED) == expected and len(expected[1]) > 100


@pytest.mark.parametrize("other", [("Lamp.loose", 3), ("Tween.seconds", 1)])
def test_fields_that_no_kernel_writes_keep_their_order(monkeypatch, other):
    def play():
        app = new_app()
        for _ in range(40):
            lamp = app.world.spawn(Lamp(), Tween("Lamp.loose", 8))
            app.world.spawn(Tween(*other, start=2, target=lamp))
        return [app.update(0.25) or app.world.checksum() for _ in range(3)]

    monkeypatch.setenv("COVEY_LAZY", "0")
    batched = play()
    monkeypatch.setattr(plugin, "_FEWEST_BATCHED", math.inf)
    assert batched == play()


@pytest.mark.parametrize(
    "bad", [Tween("Lamp.x", math.nan), Tween("Lamp.x", seconds=-1), Tween("Fixed.x"), Tween("x")]
)
def test_a_faulty_tween_among_many_is_paused_and_the_others_go_on(bad):
    world = (app := new_app()).world
    faulty = world.spawn(Lamp(), Fixed(), bad)
    for _ in range(40):
        world.spawn(Lamp(), Fixed(), Tween("Lamp.x", 8, ease=Ease.LINEAR))
    with pytest.raises(Exception, match="has been paused"):
        app.update(0.25)
    app.update(0.25)
    assert world.get(faulty, Tween).paused
    assert sorted(each.x for each in world.query(Lamp)) == [0] + [4] * 40


def test_many_tweens_go_on_after_a_rewind_a_copy_and_a_save(tmp_path):
    app = crowd(new_app(), COMPILED[2:3])
    app.update(0.15)
    before, twin = app.world.snapshot(), copy.deepcopy(app)
    save(app.world, tmp_path / "save.covey")

    def places(app):
        for _ in range(3):
            app.update(0.15)
        return [each.x for each in app.world.query(Transform)]

    expected = places(app)
    app.world.restore(before)
    later = new_app()
    load(later.world, tmp_path / "save.covey", types=[Lamp, Transform, Tween])
    assert places(app) == places(twin) == places(later) == expected and any(expected)


def test_each_of_many_tweens_finishes_once_whenever_ctrl_c_comes(monkeypatch):
    monkeypatch.setenv("COVEY_INTERPRET", "1")
    heard = []
    app = new_app(heard)
    lamps = [app.world.spawn(Lamp()) for _ in range(32)]

    def change(turn):
        heard.clear()
        for lamp in lamps:
            app.world.insert(lamp, Tween("Lamp.x", turn, seconds=0, ending=Ending.REMOVE))

    def observe():
        return len(heard), len(app.world.query(Tween)), [e.x for e in app.world.query(Lamp)]

    assert spoiling_places(app, change, observe) == []
