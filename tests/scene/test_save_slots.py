"""What a menu of save slots needs, and what a scene says of the resources that it lacks."""

import enum
import tracemalloc
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

from covey import App, Color, DefaultPlugins, Resource, SceneError, Update, World, external
from covey.assets import Assets
from covey.render import Camera2D, ClearColor, Image, RenderPlugin, screenshot
from covey.replay import record, replay
from covey.scene import read_header, save
from covey.sprite import Circle, Sprite

PICTURE = Image(np.random.default_rng(1).integers(0, 256, (6, 8, 3), np.uint8))


class Menu(Resource):
    text: str = ""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "slot.covey"


def test_an_image_comes_back_as_it_was(path):
    save(World(), path, summary={"level": 3}, thumbnail=PICTURE)
    header = read_header(path)
    assert header.summary == {"level": 3}
    assert (Image.from_bytes(header.thumbnail).pixels == PICTURE.pixels).all()


def test_a_game_that_draws_nothing_has_no_thumbnail(path):
    with App().add_plugins(DefaultPlugins()) as app:
        app.update(0.1)
        save(app.world, path)
    assert read_header(path).thumbnail is None
    with pytest.raises(TypeError, match="no picture has None"):
        Image.from_bytes(read_header(path).thumbnail)


def test_a_game_that_draws_gets_a_small_one_that_a_sprite_can_show(make_canvas, path):
    canvas = make_canvas(512, 256, RenderPlugin(offscreen=True))
    world = canvas.app.world
    canvas.spawn(Camera2D())
    circle = canvas.spawn(Circle(radius=40, color=Color(1, 0, 0)))
    world.insert_resource(ClearColor(Color(0, 0, 1)))
    canvas.step(1)
    before = world.checksum()
    save(world, path)
    assert world.checksum() == before
    image = Image.from_bytes(read_header(path).thumbnail)
    assert (image.width, image.height) == (256, 128)
    world.despawn(circle)
    world.insert_resource(ClearColor(Color(0, 0, 0)))
    canvas.spawn(Sprite(world.resource(Assets[Image]).add(image, name="slot 1")))
    canvas.step(1)
    shown = screenshot(canvas.app).pixels[128, [0, 140, 256], :3]
    assert shown.tolist() == [[0, 0, 0], [0, 0, 255], [255, 0, 0]]
    save(world, path, thumbnail=False)
    assert read_header(path).thumbnail is None


def nested(depth):
    return [nested(depth - 1)] if depth else []


@pytest.mark.parametrize(
    ("options", "error", "text"),
    [
        ({"thumbnail": "shot.png"}, TypeError, "an Image, the bytes of a PNG, or False"),
        ({"thumbnail": Image}, TypeError, "not the class Image"),
        ({"thumbnail": b"GIF89a"}, SceneError, "not a PNG"),
        ({"thumbnail": PICTURE._repr_png_() + bytes(9 << 20)}, SceneError, "Scale it down"),
        ({"summary": {"at": Menu()}}, SceneError, "text, numbers, and lists and dicts"),
        ({"summary": "x" * (2 << 20)}, SceneError, "only what a menu shows"),
        ({"summary": nested(200)}, SceneError, "nested too deeply"),
    ],
)
def test_a_bad_argument_leaves_the_old_file(path, options, error, text):
    save(World(), path, summary="old")
    with pytest.raises(error, match=text):
        save(World(), path, **options)
    assert read_header(path).summary == "old"


def test_damage_to_the_start_of_a_file_is_never_shown(path):
    save(World(), path, summary="castle", thumbnail=PICTURE)
    good, header = path.read_bytes(), read_header(path)
    for at in range(good.index(header.thumbnail) + len(header.thumbnail)):
        path.write_bytes(good[:at] + bytes([good[at] ^ 1]) + good[at + 1 :])
        try:
            assert read_header(path) == header
        except SceneError as error:
            assert str(path) in str(error)
    for size in (0, 5, 30, len(good) - 1):
        path.write_bytes(good[:size])
        with pytest.raises(SceneError, match=r"truncated|empty"):
            read_header(path)
    for other in (path.parent, path.with_name("missing.covey")):
        with pytest.raises(SceneError, match="Cannot load"):
            read_header(other)
    with pytest.raises(TypeError, match="only a path"):
        read_header(World())


def test_a_save_of_format_1_has_the_time_of_its_file():
    files = Path(__file__).with_name("formats").glob("*.covey")
    old = next(each for each in files if each.read_bytes()[8] == 1)
    header = read_header(old)
    assert header.saved_at.timestamp() == pytest.approx(old.stat().st_mtime, abs=1e-3)
    assert (header.elapsed, header.summary, header.thumbnail) == (None, None, None)


def test_the_rest_of_a_large_file_is_not_read(path):
    (world := World()).spawn_batch(500_000)
    save(world, path)
    tracemalloc.start()
    try:
        read_header(path)
        assert tracemalloc.get_traced_memory()[1] < path.stat().st_size / 10
    finally:
        tracemalloc.stop()


def test_a_replay_lists_the_slots_of_its_time(path):
    other, run = path.with_name("other.covey"), path.with_name("run.replay")

    def list_slots(world: World):
        for slot in (path, other):
            try:
                header = read_header(slot)
                line = f"{header.summary} {header.saved_at} {len(header.thumbnail)};"
            except SceneError:
                line = "empty;"
            world.resource(Menu).text += line

    def create():
        return App(threads=1).insert_resource(Menu()).add_systems(Update, list_slots)

    save(World(), path, summary="castle", thumbnail=PICTURE)
    with create() as app, record(app, run, checksum_every=1):
        app.update(0.1)
        read_header(path)  # This is not the game's call, and no replay makes it.
        app.update(0.1)
        seen = app.world.resource(Menu).text
    path.rename(other)
    with create() as app:
        replay(app, run)
        assert app.world.resource(Menu).text == seen
    assert seen.count("castle") == seen.count("empty") == 2


def test_a_scene_names_the_resources_of_the_game_that_it_lacks(tmp_path, caplog):
    @dataclass
    class Quests:
        done: int = 0

    class Cache(Resource, transient=True): ...

    @external
    class Socket: ...

    with App().add_plugins(DefaultPlugins()) as app:
        app.init_state(enum.Enum("Phase", "MENU PLAY").MENU)
        app.insert_resource(Cache()).insert_resource(Socket()).update(0.1)
        save(app.world, tmp_path / "level.json")
        assert caplog.messages == []
        app.insert_resource(Quests()).insert_resource(Menu())
        save(app.world, tmp_path / "level.json")
    (message,) = caplog.messages
    assert "lacks the resources Menu, Quests," in message and ".covey save" in message


def test_a_summary_comes_back_as_it_was_given(path):
    summary = {"best": float("inf"), "stars": {1: 3, 2.5: [None]}, "$type": {"$type": "Entity"}}
    save(World(), path, summary=summary)
    assert read_header(path).summary == summary
