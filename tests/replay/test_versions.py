"""Recordings from other versions of Covey, and from other platforms."""

import dataclasses
import importlib.metadata
import platform
from pathlib import Path

import pytest

from covey import App, Component, Entity, Name, Resource, Time, Update, World, field
from covey.ecs import checksum
from covey.replay import ReplayError, fingerprints, format_1, record, replay, start
from covey.replay.environment import current_environment
from covey.replay.reader import ReplayFile
from covey.scene import load

FILES = Path(__file__).parent / "files"
EARLIER = "The recording is from an earlier version of Covey."


class Fuel(Component):
    litres: int = 0
    cache: str = field(default="", transient=True)


class Trip(Resource):
    frames: int = 0


class Leak(Component): ...


def driving(slip=lambda world, car: None, save="absent.covey", refuels=True):
    """files/version-1-save.replay holds 4 frames of it, with a save of a car with 10 litres."""

    class Refuelled(Component): ...

    def drive(world: World):
        frame = world.resource(Trip).frames + 1
        if frame == 1:
            load(world, save, [Fuel, Trip])
        world.resource(Trip).frames = frame
        car, _ = world.query(Entity, Fuel).single()
        world.get(car, Fuel).litres -= 1
        if frame == 3:
            slip(world, car)
        if frame == 4 and refuels:
            world.insert(car, Refuelled())

    return App(threads=1).insert_resource(Trip()).add_systems(Update, drive)


def difference(app, path):
    with app, pytest.raises(ReplayError) as caught:
        replay(app, path)
    return [line.strip() for line in str(caught.value).splitlines()]


@pytest.mark.parametrize("version", [1, 2])
def test_each_format_stays_readable(game, version):
    path = FILES / f"version-{version}.replay"
    assert ReplayFile(path).version == version
    with game.create_app() as app:
        replay(app, path)
        assert app.world.resource(Time).frame == 6
        assert app.world.resource(game.Notes) == game.Notes(640, "'' 10.25 300.0 False")


def test_format_1_plays_whole_with_its_save_whatever_objects_digest_to(monkeypatch):
    monkeypatch.setattr(checksum, "digest", lambda *pieces: b"another")
    monkeypatch.setattr(fingerprints, "combined", lambda parts: bytes(16))
    with driving() as app:
        replay(app, FILES / "version-1-save.replay")
        name, fuel = app.world.query(Name, Fuel).single()
        assert (name.value, fuel.litres, app.world.resource(Trip).frames) == ("car", 6, 4)


def test_format_1_compares_no_resources_and_no_components_with_objects():
    def slip(world, car):
        world.remove(car, Name)
        world.resource(Time).scale = 2
        world.insert_resource(type("Fuel", (), {})())

    with driving(slip) as app:
        replay(app, FILES / "version-1-save.replay")
        assert app.world.resource(Trip).frames == 4


@pytest.mark.parametrize(
    ("slip", "cause"),
    [
        (lambda world, car: world.insert(car, Fuel(99)), "Values differ in: Fuel"),
        (lambda world, car: world.spawn(), "The set of living entities differs."),
        (lambda world, car: world.remove(car, Fuel), "Only the recording has: Fuel"),
        (lambda world, car: world.insert(car, Leak()), "Only the replay has: Leak"),
    ],
)
def test_format_1_compares_entities_and_native_components(slip, cause):
    lines = difference(driving(slip), FILES / "version-1-save.replay")
    assert lines[:3] == ["Frame 3 is the first that differs from the recording.", cause, EARLIER]
    assert "game" not in "".join(lines)


def test_format_1_misses_a_component_that_the_replay_never_inserts():
    lines = difference(driving(refuels=False), FILES / "version-1-save.replay")
    assert lines[1:3] == ["Only the recording has: Refuelled", EARLIER]


def test_format_1_passes_over_unknown_names_and_those_that_a_resource_shares():
    class Twin(Resource, name="Leak"): ...

    world = World()
    world.spawn(Leak())
    world.insert_resource(Twin())
    recorded, replayed = format_1.comparable_digests({"": 1, "Leak": 2, "Unheard of": 3}, world)
    assert recorded.keys() == replayed.keys() == {""}


def test_a_recording_stores_the_versions_and_the_platform(recorded, path):
    stored = ReplayFile(path).start.environment
    assert stored.covey == importlib.metadata.version("covey")
    assert stored.python == platform.python_version()
    assert (stored.system, stored.machine) == (platform.system(), platform.machine())
    assert stored.system != "Linux" or stored.libc == " ".join(platform.libc_ver()).strip()


@pytest.fixture
def record_elsewhere(game, path, monkeypatch):
    def record_elsewhere(**changes):
        other = dataclasses.replace(current_environment(), **changes)
        monkeypatch.setattr(start, "current_environment", lambda: other)
        with game.create_app() as app, record(app, path):
            game.play(app)

    return record_elsewhere


def with_stray(game):
    app = game.create_app()
    app.world.spawn()
    return app


@pytest.mark.parametrize(
    ("part", "what"),
    [
        ("covey", "version of Covey"),
        ("python", "version of Python"),
        ("system", "platform"),
        ("machine", "platform"),
        ("libc", "platform"),
    ],
)
def test_a_difference_names_another_environment_and_not_the_game(
    game, path, record_elsewhere, part, what
):
    record_elsewhere(**{part: "unusual"})
    with game.create_app() as app:
        replay(app, path)
    lines = difference(with_stray(game), path)
    (line,) = [each for each in lines if each.startswith("The recording is from")]
    assert f"another {what}: " in line and "unusual" in line
    assert getattr(current_environment(), part) in line
    assert "the game" not in "".join(lines)


def test_in_the_same_environment_a_difference_points_to_the_game(game, recorded, path):
    text = " ".join(difference(with_stray(game), path))
    assert "Either the game" in text and "The recording is from" not in text


def test_a_new_error_names_another_environment(game, path, record_elsewhere):
    record_elsewhere(covey="0.0.1")
    with (
        game.create_app().add_systems(Update, lambda: 1 / 0) as app,
        pytest.raises(ZeroDivisionError, match=r"another version of Covey: 0\.0\.1"),
    ):
        replay(app, path)
