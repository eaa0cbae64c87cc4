"""What plugins keep outside the world. tests/resuming clones games that use them all."""

import copy

import pytest

from covey import AccessError, App, DefaultPlugins, Headless, Vec2
from covey.assets import AssetPlugin, Assets, AssetServer
from covey.audio import Audio, Sound
from covey.physics import CircleCollider, Physics, PhysicsError, PhysicsPlugin, RigidBody
from covey.remote import RemotePlugin
from covey.render import Image
from covey.tilemap import Map, TileMap, TileMapPlugin
from covey.transform import Transform

from ..resuming.game_files import write_assets


@pytest.fixture
def app(tmp_path):
    plugins = DefaultPlugins(AssetPlugin(write_assets(tmp_path))), PhysicsPlugin(), TileMapPlugin()
    with App().add_plugins(*plugins).insert_resource(Headless()) as app:
        yield app


def play(app, frames=1):
    for _ in range(frames):
        app.update(1 / 60)


def test_a_clone_can_be_searched_before_its_first_frame(app):
    app.world.spawn(CircleCollider(5), RigidBody())
    play(app, 3)
    with copy.deepcopy(app) as clone:
        mine, its = (
            each.world.resource(Physics).raycast(Vec2(0, 50), Vec2(0, -50)) for each in (app, clone)
        )
    assert its == mine is not None


@pytest.mark.parametrize("bad", [CircleCollider(-1), Transform(x=float("nan"))])
def test_a_bad_value_raises_in_a_clone_only_if_it_had_not_yet(app, bad):
    app.world.insert(app.world.spawn(CircleCollider(5), RigidBody()), bad)
    with copy.deepcopy(app) as clone:
        for each in (clone, app):
            with pytest.raises(PhysicsError):
                play(each)
    with copy.deepcopy(app) as clone:
        play(clone, 3)
        play(app, 3)
        assert clone.world.checksum() == app.world.checksum()


def test_assets_are_loaded_and_replaced_for_each_alone(app):
    images = app.world.resource(Assets[Image])
    made, loading = images.add(Image.blank(1, 1)), app.world.resource(AssetServer).load("beep.wav")
    with copy.deepcopy(app) as clone:
        clone.world.resource(Assets[Image]).replace(made, Image.blank(2, 2))
        app.close()
        later = clone.world.resource(AssetServer).load("level.tmx")
        play(clone)
        assert clone.world.resource(Assets[Sound]).get(loading) is not None
        assert clone.world.resource(Assets[Map]).get(later) is not None
        assert clone.world.resource(Assets[Image]).get(made).width == 2
        assert images.get(made).width == 1


def test_a_tile_is_set_for_each_alone(app):
    entity = app.world.spawn(TileMap(app.world.resource(AssetServer).load("level.tmx")))
    play(app, 2)
    app.world.get(entity, TileMap).set("ground", 1, 1, 2)
    with copy.deepcopy(app) as clone:
        clone.world.get(entity, TileMap).set("ground", 1, 1, 3)
        play(clone)
        assert [each.world.get(entity, TileMap).get("ground", 1, 1) for each in (app, clone)] == [
            2,
            3,
        ]


def test_a_voice_is_stopped_for_each_alone(app):
    sound = app.world.resource(AssetServer).load("beep.wav")
    app.world.remove_resource(Headless)
    app.world.resource(AssetServer).wait()
    play(app)
    voice = app.world.resource(Audio).play(sound, looping=True)
    play(app)
    clone, its_voice = copy.deepcopy((app, voice))
    with clone:
        play(clone)
        assert not its_voice.done
        its_voice.stop()
        play(clone, 5)
    play(app)
    assert its_voice.done and not voice.done


def test_a_server_is_refused():
    with App().add_plugins(RemotePlugin(port=0)) as app:
        with pytest.raises(AccessError, match="RemotePlugin"):
            copy.deepcopy(app)
        app.update(0)
