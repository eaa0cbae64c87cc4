"""After Ctrl-C anywhere in a frame, the next frames catch up with all that has changed."""

import signal
import threading

import numpy as np
import pytest

from covey import (
    App,
    Changed,
    ChildOf,
    Component,
    Entity,
    EventReader,
    Last,
    Name,
    Query,
    Removed,
    ResMut,
    Resource,
    Update,
    Vec2,
    World,
    compiled,
)
from covey.assets import Assets
from covey.gltf import AnimationPlayer, ClipFinished, GltfPlugin, ModelRoot, ModelSpawned
from covey.gltf.components import ModelMember
from covey.particles import ParticleEmitter, ParticlePlugin
from covey.physics import PolygonCollider
from covey.render import Image, InheritedVisibility, Visibility
from covey.spatial import Grid
from covey.sprite import Animation, AnimationFinished, Filter, Sprite, SpriteSheet
from covey.tilemap import MapLayer, ObjectSpawned, TileColliders, TileMap
from covey.transform import GlobalTransform, Transform
from covey.tween import Ending, Tween, TweenFinished, TweenPlugin

from ..gltf.gltf_files import arm, triangle
from ..interrupting import spoiling_places
from ..tilemap.map_files import Game, layer, objects, tmx


@pytest.fixture
def game():
    game = Game()
    with game.app:
        yield game


@pytest.fixture
def interpreted(monkeypatch):
    """Kernels have no place at which to interrupt them, and the compiler has thousands."""
    monkeypatch.setenv("COVEY_INTERPRET", "1")


class Mark(Component):
    pass


def test_an_interrupted_system_sees_its_changes_and_removals_again():
    seen, interrupts = [], []

    def watch(changed: Query[Entity, Changed[Mark]], removed: Removed[Mark]) -> None:
        seen.append((list(changed), list(removed)))
        if interrupts:
            raise interrupts.pop()

    app = App().add_systems(Update, watch)
    old = app.world.spawn(Mark())
    app.update(0)
    app.world.despawn(old)
    new, interrupts = app.world.spawn(Mark()), [KeyboardInterrupt] * 3
    for _ in range(3):
        with pytest.raises(KeyboardInterrupt):
            app.update(0)
    app.update(0)
    app.update(0)
    assert seen[1:] == [([new], [old])] * 4 + [([], [])]


class Loop(Resource):
    is_endless: bool = True
    seen: int = 0


def test_so_does_a_compiled_system():
    @compiled
    def count(loop: ResMut[Loop], new: Query[Entity, Changed[Mark]], gone: Removed[Mark]) -> None:
        loop.seen = len(new) + len(gone)
        while loop.is_endless:
            pass

    app = App().insert_resource(Loop(False)).add_systems(Update, count)
    old, loop = app.world.spawn(Mark()), app.world.resource(Loop)
    app.update(0)
    app.world.despawn(old)
    app.world.spawn(Mark())
    loop.is_endless = True
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.05, signal.raise_signal, [signal.SIGINT]).start()
        app.update(0)
    loop.is_endless = False
    app.update(0)
    assert loop.seen == 2


def test_transforms_visibility_and_a_grid(game):
    def fill(grid: ResMut[Grid], placed: Query[tuple[Entity, GlobalTransform]]) -> None:
        grid.clear()
        for entity, at in placed:
            grid.add(entity, Vec2(at.x, at.y))

    world = game.app.insert_resource(Grid(4.0)).add_systems(Update, fill).world
    parent = world.spawn(Transform(x=10), Visibility(False))
    child = world.spawn(Transform(y=1), Visibility())

    def change(turn):
        if turn:
            world.insert(child, ChildOf(parent))
        elif world.has(child, ChildOf):
            world.remove(child, ChildOf)

    def observe():
        near = world.resource(Grid).count(Vec2(10, 0), 2)
        return (
            world.get(child, GlobalTransform).x,
            world.get(child, InheritedVisibility).visible,
            near,
        )

    assert spoiling_places(game.app, change, observe) == []


def test_particles(game):
    world, made = game.app.add_plugins(ParticlePlugin()).world, []
    steady = world.spawn(ParticleEmitter(rate=600, life=0.01))

    def change(turn):
        while made:
            world.despawn(made.pop())
        made.extend(world.spawn(ParticleEmitter(rate=0, burst=5 + turn, life=99)) for _ in range(2))
        world.get(steady, ParticleEmitter).emitting = bool(turn)

    def observe():
        counts = [world.get(each, ParticleEmitter).count for each in made]
        return counts, world.get(steady, ParticleEmitter).count > 0

    assert spoiling_places(game.app, change, observe) == []


@pytest.mark.usefixtures("interpreted")
def test_sprite_animations(game):
    image = game.world.resource(Assets[Image]).add(Image(np.zeros((1, 4, 3), np.uint8)))
    sheets = game.world.resource(Assets[SpriteSheet])
    sheet = sheets.add(SpriteSheet.from_grid(image, (1, 1), 4, fps=1))
    entity = game.world.spawn(Sprite(sheet), Animation(speed=0, time=1.25))

    def change(turn):
        sheets.replace(sheet, SpriteSheet.from_grid(image, (1, 1), 4, fps=1 + turn))

    assert not spoiling_places(game.app, change, lambda: game.world.get(entity, Sprite).frame)


@pytest.mark.usefixtures("interpreted")
def test_what_finishes_is_reported_once_and_has_its_ending(game):
    def listen(
        tweens: EventReader[TweenFinished],
        sheets: EventReader[AnimationFinished],
        clips: EventReader[ClipFinished],
    ) -> None:
        heard.extend(type(each).__name__ for each in [*tweens, *sheets, *clips])

    game.app.add_plugins(TweenPlugin(), ParticlePlugin(), GltfPlugin()).add_systems(Last, listen)
    world, heard, made = game.world, [], []
    image = world.resource(Assets[Image]).add(Image(np.zeros((1, 4, 3), np.uint8)))
    sheets = [SpriteSheet.from_grid(image, (1, 1), count, fps=1) for count in (2, 4)]
    handles = [world.resource(Assets[SpriteSheet]).add(each) for each in sheets]
    model = world.spawn(ModelRoot(game.load(arm().glb(), "model.glb")), AnimationPlayer(None))
    sprites = [world.spawn(Sprite(each), Animation(looping=False)) for each in handles]
    game.step()

    def change(turn):
        world.insert(model, AnimationPlayer(None))
        game.step()
        heard.clear()
        for entity in filter(world.is_alive, made):
            world.despawn(entity)
        made[:] = [world.spawn(Transform(), Tween(seconds=0, ending=each)) for each in Ending]
        made.append(world.spawn(ParticleEmitter(rate=0, burst=0, despawn=True)))
        for entity in sprites[: 1 + turn]:
            playing = world.get(entity, Animation)
            playing.time, playing.done, playing.speed = 0.5, False, 1000
        world.insert(model, AnimationPlayer(0, looping=False, speed=1000))

    def observe():
        return sorted(heard), [world.is_alive(each) and world.has(each, Tween) for each in made]

    assert spoiling_places(game.app, change, observe) == []
    assert set(heard) == {"TweenFinished", "AnimationFinished", "ClipFinished"}
    assert [*map(world.is_alive, made)] == [True, True, False, False]


@pytest.mark.usefixtures("interpreted")
def test_models_that_reload_and_are_posed(game):
    world, files = game.app.add_plugins(GltfPlugin()).world, [triangle().glb(), arm().glb()]

    def dress(event: ModelSpawned, world: World) -> None:
        world.insert(event.nodes[event.nodes.names[0]], Mark())

    world.observe(ModelSpawned, dress)
    handle = game.load(files[1], "model.glb")
    root = world.spawn(ModelRoot(handle), AnimationPlayer(None))

    def change(turn):
        game.files.write("model.glb", files[turn])
        game.server.reload(handle)
        world.insert(root, AnimationPlayer(0 if turn else None, speed=0, time=0.5))

    def observe():
        members = world.query(Name, GlobalTransform, ModelMember, Mark | None)
        return sorted((str(name), at.x, mark is None) for name, at, _, mark in members)

    assert spoiling_places(game.app, change, observe) == []


@pytest.mark.parametrize("how", ["emptied", "removed", "edited"])
def test_tile_maps(game, how):
    world = game.world
    things = objects('<object id="1" gid="1" x="0" y="4"/><object id="2" x="4" y="4"/>')
    maps = [game.load(tmx(layer([[1, n]]) + things), f"{n}.tmx") for n in (0, 2)]

    def populate(event: ObjectSpawned, world: World) -> None:
        world.spawn(Mark())

    world.observe(ObjectSpawned, populate)
    root = world.spawn(TileMap(maps[0]), TileColliders(("ground",)))
    game.step()

    def change(turn):
        if how == "edited":
            world.get(root, TileMap).set("ground", 1, 0, turn)
            world.get(root, TileMap).filter = list(Filter)[turn]
        elif how == "removed" and not turn:
            world.remove(root, TileMap)
        else:
            world.insert(root, TileMap(maps[1] if turn else None))

    def observe():
        shapes = [each.polygons for each in world.query(PolygonCollider)]
        filters = [each.filter for each in world.query(Sprite)]
        return len(world), len(world.query(MapLayer)), len(world.query(Mark)), shapes, filters

    assert spoiling_places(game.app, change, observe) == []
