import math

import pytest

from covey import (
    App,
    Color,
    Component,
    Coroutines,
    EventReader,
    Last,
    MissingComponentError,
    Mut,
    Quat,
    Query,
    Startup,
    Time,
    Vec2,
    Vec3,
    World,
    compiled,
    u8,
)
from covey.resumable import layout
from covey.scene import load, save
from covey.transform import Transform
from covey.tween import Ease, Ending, Tween, TweenFinished, TweenPlugin, tween


class Thing(Component):
    x: float = 0.0
    level: u8 = 0
    place: Vec2 = Vec2()
    turn: Quat = Quat()
    color: Color = Color(1, 0.5, 0.25)
    label: str = ""


@pytest.fixture
def app():
    return App().add_plugins(TweenPlugin())


def track(app, entity, frames, field="x"):
    values = []
    for _ in range(frames):
        app.update(0.25)
        values.append(getattr(app.world.get(entity, Thing), field))
    return values


def linear(field="Thing.x", to=8, **more):
    return Tween(field, to, ease=Ease.LINEAR, **more)


@pytest.mark.parametrize(
    ("ease", "fraction", "value"),
    [
        (Ease.LINEAR, 0.3, 0.3),
        (Ease.SINE_OUT, 1 / 3, 0.5),
        (Ease.QUAD_IN, 0.5, 0.25),
        (Ease.CUBIC_OUT, 0.5, 0.875),
        (Ease.QUART_IN_OUT, 0.25, 1 / 32),
        (Ease.QUINT_IN_OUT, 0.75, 63 / 64),
        (Ease.EXPO_IN, 0.8, 0.25),
        (Ease.CIRC_IN, 0.6, 0.2),
        (Ease.BACK_OUT, 0.58, 1.1),
        (Ease.ELASTIC_OUT, 0.15, 1 + 2**-1.5),
        (Ease.BOUNCE_OUT, 1 / 2.75, 1),
        (Ease.BOUNCE_OUT, 1.5 / 2.75, 0.75),
        (Ease.BOUNCE_OUT, 2.25 / 2.75, 0.9375),
    ],
)
def test_known_points_of_the_curves(ease, fraction, value):
    assert ease.at(fraction) == pytest.approx(value, abs=1e-5)


def test_every_curve_goes_from_0_to_1_without_a_jump():
    for ease in Ease:
        values = [ease.at(step / 10_000) for step in range(-1, 10_002)]
        assert (values[0], values[1], values[-2], values[-1]) == (0, 0, 1, 1)
        assert max(map(abs, map(float.__sub__, values, values[1:]))) < 0.015, ease


def test_curves_compile_to_the_same_values():
    class Sample(Component):
        ease: Ease
        value: float = 0.3

    @compiled
    def apply(samples: Query[Mut[Sample]]) -> None:
        for sample in samples:
            sample.value = sample.ease.at(sample.value)

    world = World()
    for ease in Ease:
        world.spawn(Sample(ease))
    world.run_system(apply)
    assert [each.value for each in world.query(Sample)] == [ease.at(0.3) for ease in Ease]


@pytest.mark.parametrize(
    ("options", "values"),
    [
        ({}, [5, 6, 7, 8, 8, 8]),
        ({"start": 0}, [2, 4, 6, 8, 8, 8]),
        ({"delay": 0.5}, [4, 4, 5, 6, 7, 8]),
        ({"seconds": 0}, [8] * 6),
        ({"seconds": 0.5, "passes": 2}, [6, 4, 6, 8, 8, 8]),
        ({"seconds": 0.5, "passes": 2, "ping_pong": True}, [6, 8, 6, 4, 4, 4]),
        ({"seconds": 0.5, "passes": 0, "ping_pong": True}, [6, 8, 6, 4, 6, 8]),
        ({"paused": True}, [4] * 6),
    ],
)
def test_timing(app, options, values):
    assert track(app, app.world.spawn(Thing(4), linear(**options)), 6) == values


@pytest.mark.parametrize(
    ("field", "to", "halfway"),
    [
        ("level", 255, 128),
        ("place", Vec2(2, 4), Vec2(1, 2)),
        ("color.a", 0, Color(1, 0.5, 0.25, 0.5)),
        ("turn", Quat.from_rotation_z(2), pytest.approx((0, 0, math.sin(0.5), math.cos(0.5)))),
    ],
)
def test_kinds_of_value(app, field, to, halfway):
    entity = app.world.spawn(Thing(), linear(f"Thing.{field}", to))
    value = track(app, entity, 2, field.split(".")[0])[1]
    assert (tuple(value) if field == "turn" else value) == halfway


def test_it_finishes_once_on_its_sixtieth_frame_and_then_ends_as_asked(app):
    heard = []

    def listen(world: World, finished: EventReader[TweenFinished]) -> None:
        heard.extend((world.resource(Time).frame, each.entity) for each in finished)

    world = app.add_systems(Last, listen).world
    kept, removed, gone = (world.spawn(Thing(), linear(ending=each)) for each in Ending)
    for _ in range(70):
        app.update(1 / 60)
    assert heard == [(60, kept), (60, removed), (60, gone)]
    assert (world.get(kept, Tween).done, world.get(removed, Thing).x) == (True, 8)
    assert not world.has(removed, Tween) and not world.is_alive(gone)


def test_it_moves_a_target_and_ends_with_it(app):
    target = app.world.spawn(Thing())
    app.world.spawn(linear(target=target, ending=Ending.DESPAWN))
    assert track(app, target, 1) == [2]
    app.world.despawn(target)
    app.update(0.25)
    assert len(app.world) == 0


@pytest.mark.parametrize(
    ("bad", "error", "message"),
    [
        (linear("x"), ValueError, "names its component too"),
        (linear("Thng.x"), MissingComponentError, "'Thng'.*Thing"),
        (linear("Thing.colour"), AttributeError, "'colour'.*color"),
        (linear("Thing.label"), TypeError, "Only numbers"),
        (linear("Thing.place", 3), TypeError, "Tween.to.*Vec2"),
        (linear(to=math.nan), ValueError, "finite"),
        (linear(seconds=-1), ValueError, "0 seconds or more"),
        (linear(elapsed=math.nan), ValueError, "Tween.elapsed must be finite"),
        (linear(seconds=0, passes=0), ValueError, "for ever"),
    ],
)
def test_a_faulty_tween_raises_once_and_the_others_go_on(app, bad, error, message):
    faulty, good = app.world.spawn(Thing(), bad), app.world.spawn(Thing(), linear())
    with pytest.raises(error, match=message) as caught:
        app.update(0.25)
    assert str(faulty) in " ".join(caught.value.__notes__)
    assert track(app, good, 1) == [4]


@pytest.mark.parametrize("name", ["scene.json", "save.covey"])
def test_a_stored_tween_goes_on_where_it_was(app, tmp_path, name):
    track(app, app.world.spawn(Thing(), linear("Thing.place", Vec2(4, 8))), 1)
    save(app.world, tmp_path / name)
    later = App().add_plugins(TweenPlugin())
    (entity,) = load(later.world, tmp_path / name, types=[Thing, Tween])
    assert track(later, entity, 2, "place") == [Vec2(2, 4), Vec2(3, 6)]


def test_a_coroutine_goes_on_when_its_tween_has_arrived():
    class Plain:
        volume = 0

    plain, seen = Plain(), []

    async def swell():
        await tween(plain, "volume", 1, 0.5, Ease.LINEAR)
        await tween(plain, "volume", 3, 0.5, Ease.QUAD_IN)

    def begin(coroutines: Coroutines) -> None:
        coroutines.start(swell())

    app = App().add_systems(Startup, begin)
    for _ in range(6):
        app.update(0.25)
        seen.append(plain.volume)
    assert seen == [0, 0.5, 1, 1.5, 3, 3]


def test_the_coroutine_has_the_digest_that_released_saves_hold():
    assert layout(tween.__code__) == "74e3da3ec8f6e43d"


def test_without_its_plugin_a_tween_is_reported_once(app, caplog):
    app.world.spawn(Thing(), linear())
    app.update()
    bare = App()
    bare.world.query(Tween)
    bare.update()
    assert caplog.messages == []
    bare.world.spawn(Tween())
    bare.update()
    bare.update()
    assert caplog.messages == [
        "Tween does nothing without its plugin. Call app.add_plugins(TweenPlugin())."
    ]


def test_an_overshoot_stops_at_the_end_of_an_integers_range(app):
    entity = app.world.spawn(Thing(level=200), Tween("Thing.level", 0, ease=Ease.BACK_OUT))
    assert track(app, entity, 4, "level") == [37, 0, 0, 0]


def quarter_turns(app, entity, frames):
    """Where the entity's y axis points after each frame, from 0 to 3."""
    found = []
    for _ in range(frames):
        app.update(0.25)
        up = app.world.get(entity, Transform).up
        found.append(round(Vec2(up.y, -up.x).angle() / (math.pi / 2), 4) % 4)
    return found


@pytest.mark.parametrize("pose", [Quat(), Quat.from_rotation_y(math.pi)])
@pytest.mark.parametrize(
    ("turns", "options", "expected"),
    [
        (1, {}, [1, 2, 3, 0, 0, 0, 0, 0]),
        (2, {"seconds": 2}, [1, 2, 3, 0, 1, 2, 3, 0]),
        (-1, {"passes": 0}, [3, 2, 1, 0, 3, 2, 1, 0]),
        (1, {"passes": 2, "ping_pong": True}, [1, 2, 3, 0, 3, 2, 1, 0]),
    ],
)
def test_a_tween_of_angle_makes_whole_turns(app, pose, turns, options, expected):
    spin = linear("Transform.angle", turns * math.tau, **options)
    coin = app.world.spawn(Transform(rotation=pose), spin)
    assert quarter_turns(app, coin, 8) == expected
    assert app.world.get(coin, Transform).forward.distance(pose * Vec3(z=-1)) < 1e-6


async def spin_twice(place):
    await tween(place, "angle", 2 * math.tau, 2, Ease.LINEAR)


def start_spinning(places: Query[Mut[Transform]], coroutines: Coroutines) -> None:
    for place in places:
        coroutines.start(spin_twice(place))


@pytest.mark.parametrize("is_awaited", [False, True])
def test_whole_turns_go_on_after_a_rewind_and_a_save(app, tmp_path, is_awaited):
    coin = app.world.spawn(Transform())
    if is_awaited:
        app.add_systems(Startup, start_spinning).update(0.25)
    else:
        app.world.insert(coin, linear("Transform.angle", 2 * math.tau, seconds=2))
    assert quarter_turns(app, coin, 3) == [1, 2, 3]
    before = app.world.snapshot()
    save(app.world, tmp_path / "save.covey")
    rest = [0, 1, 2, 3, 0, 0]
    assert quarter_turns(app, coin, 6) == rest
    app.world.restore(before)
    assert quarter_turns(app, coin, 6) == rest
    later = App().add_plugins(TweenPlugin())
    if is_awaited:
        later.add_systems(Startup, start_spinning)
    load(later.world, tmp_path / "save.covey", types=[Transform, Tween])
    assert quarter_turns(later, coin, 6) == rest


@pytest.mark.parametrize(
    ("field", "to", "expected"),
    [("position", Vec2(4, 8), Vec3(1, 2, 5)), ("position.y", 8, Vec3(0, 2, 5))],
)
def test_a_tween_of_position_leaves_z_alone(app, field, to, expected):
    entity = app.world.spawn(Transform(z=5), linear(f"Transform.{field}", to))
    app.update(0.25)
    assert app.world.get(entity, Transform).translation == expected


def test_what_a_vector_computes_cannot_be_tweened(app):
    app.world.spawn(Transform(), linear("Transform.translation.xy", Vec2(1, 1)))
    with pytest.raises(AttributeError, match="Vec3 has no field 'xy' to tween"):
        app.update(0.25)
