"""Compiled systems that use the hierarchy, sound, colours and ordinary objects as resources."""

from dataclasses import dataclass

import numpy as np
import pytest

from covey import (
    App,
    CompileError,
    Component,
    Local,
    Query,
    Res,
    ResMut,
    Update,
    compiled,
    external,
)
from covey.assets import AssetPlugin, Assets, AssetServer, Handle, MemorySource
from covey.audio import Audio, AudioPlugin
from covey.jit import cache
from covey.render import Image
from covey.sprite import Sprite


def test_the_hierarchy_is_walked_without_the_world(same):
    lines = same(
        """
        class Body(Component):
            mass: float = 1.0

        def set_up(app):
            generator, made = random.Random(1), []
            for n in range(40):
                if n % 5 == 4:
                    app.world.despawn(made.pop())
                parent = [ChildOf(generator.choice(made))] if n % 9 else []
                made.append(app.world.spawn(Body(n), *parent))
            app.world.spawn_batch(3000, Name())
            app.world.spawn(Body())

        def run(family: Related[ChildOf], bodies: Query[Body], all: Query[Entity, With[Body]]):
            def mass_of(entity):
                return bodies[entity].mass + sum(mass_of(c) for c in family.sources(entity))

            print(len(family), bool(family))
            for entity in all:
                print(family.targets(entity), family.ancestors(entity), family.descendants(entity))
                print(mass_of(entity), (entity, Entity(1)) in family, (None, entity) in family)
                try:
                    print(family[entity, Entity(1)])
                except KeyError:
                    print("no child")
            family.sources(Entity(99_999))
        """,
        may_raise=True,
    )
    assert any("ChildOf" in line for line in lines)
    assert lines[-1].startswith("raised DeadEntityError")


def test_sounds_start_in_order_with_their_settings(same):
    lines = same(
        """
        from covey.assets import Assets, Handle
        from covey.audio import Audio, AudioPlugin, Sound

        class Bell(Component):
            sound: Handle[Sound]
            volume: float

        def listen(audio: Res[Audio]):
            for voice in audio.voices:
                print(voice.volume, voice.pan, voice.pitch, voice.looping, voice._bus)

        def set_up(app):
            app.add_plugins(AudioPlugin()).insert_resource(Headless()).add_systems(First, listen)
            sound = app.world.resource(Assets[Sound]).add(Sound(np.zeros(44100)))
            for volume in (0.5, -1.0, 2.0, math.nan):
                app.world.spawn(Bell(sound, volume))

        def run(audio: ResMut[Audio], bells: Query[Bell]):
            for n, bell in enumerate(bells):
                try:
                    audio.play(bell.sound, volume=bell.volume)
                except ValueError:
                    print("too loud")
                audio.play(bell.sound, pan=n / 2, pitch=2, looping=n == 1, bus=f"bus {n}")
        """,
        frames=2,
        may_raise=True,
    )
    assert "1.0 0.5 2.0 True <Bus 'bus 1' at volume 1>" in lines
    assert lines[-1].startswith("raised ValueError pan is from -1 to 1")


def test_a_colour_is_read_from_hex(same):
    lines = same(
        """
        print(Color.from_hex("#ffd700"))
        for text in ("f80", " #F80c ", "#01020304", "12345", "+1234f", "1_2", "", "١٢٣"):
            try:
                print(Color.from_hex(text))
            except ValueError:
                print("no colour")
        Color.from_hex("gold")
        """,
        may_raise=True,
    )
    assert lines.count("no colour") == 5


def test_an_ordinary_object_can_be_read_as_a_resource(same):
    lines = same(
        """
        @dataclass
        class Rules:
            speed: float
            prices: dict

            def price_of(self, item):
                return self.prices.get(item, 0) * self.speed

        class Cheats:
            level = 1

        def change(world: World, time: Res[Time]):
            world.resource(Rules).prices["ale"] = time.frame
            if time.frame == 2:
                world.insert_resource(Rules(0.5, {"ale": 2.5}))
                world.insert_resource(Cheats())

        def set_up(app):
            app.insert_resource(Rules(2, {})).add_systems(First, change)

        def run(rules: Res[Rules], cheats: Res[Cheats] | None):
            print(rules.speed, rules.price_of("ale"), cheats and cheats.level)
        """,
        frames=4,
    )
    assert len(set(lines)) == 4


def test_assets_are_read_as_they_load_and_change(same):
    lines = same(
        """
        import json
        from covey.assets import AssetPlugin, Assets, AssetServer, Handle, MemorySource
        from covey.render import Image

        @dataclass
        class Weapon:
            name: str
            damage: list

        class WeaponLoader:
            kind, extensions = Weapon, ("weapon",)

            def load(self, data, context):
                return Weapon(**json.loads(data))

        class Armed(Component):
            weapon: Handle[Weapon]
            picture: Handle[Image]

        def change(world: World, time: Res[Time]):
            server, weapons = world.resource(AssetServer), world.resource(Assets[Weapon])
            picture = world.resource(Assets[Image]).add(Image(np.full((2, time.frame + 1), 0.5)))
            if time.frame == 1:
                world.spawn(Armed(weapons.add(Weapon("axe", [3])), picture))
                world.spawn(Armed(Handle._of_path("mem://bow.weapon"), picture))
                world.spawn(Armed(picture, picture))
            if time.frame > 1:
                first = next(iter(world.query(Armed)))
                weapons.get(first.weapon).damage.append(time.frame)
                first.picture = picture
            server.wait()

        def set_up(app):
            files = MemorySource({"bow.weapon": '{"name": "bow", "damage": [1.5]}'})
            app.add_plugins(AssetPlugin(watch=False)).add_systems(PreUpdate, change)
            server = app.world.resource(AssetServer).add_source("mem", files)
            server.add_loader(WeaponLoader())
            server.add_type(Image)
            app.insert_resource(Headless())

        def run(weapons: Res[Assets[Weapon]], images: Res[Assets[Image]], armed: Query[Armed]):
            print(len(weapons))
            for each in armed:
                image = images.get(each.picture)
                print(each.weapon in weapons, image.width, image.pixels[0, 0, 1])
                weapon = weapons.get(each.weapon)
                print(weapon and (weapon.name, sum(weapon.damage)))
        """,
        frames=5,
        may_raise=True,
    )
    assert {"None", "('bow', 1.5)", "('axe', 3)", "('axe', 12)"} < {*lines}
    assert lines[-1].startswith("raised AssetError")


def test_find_gives_none_for_another_type_and_asks_for_a_new_file(mode):
    class Note(Component):
        text: Handle[str] | None = None

    class Loader:
        kind, extensions = str, ("txt",)

        def load(self, data, context):
            return data.decode()

    @mode
    def letters(texts: Res[Assets[str]], notes: Query[Note]):
        return sum(len(texts.find(note.text) or "") for note in notes)

    with App().add_plugins(AssetPlugin(watch=False)) as app:
        world, server = app.world, app.world.resource(AssetServer)
        server.add_source("mem", MemorySource({"late.txt": "x" * 1000})).add_loader(Loader())
        server.add_type(Image)
        known = [world.resource(Assets[str]).add("ab", name=f"{n}") for n in range(100)]
        image = world.resource(Assets[Image]).add(Image.blank(1, 1))
        for handle in [*known, image, None, Handle._of_path("mem://late.txt")]:
            world.spawn(Note(handle))
        assert world.run_system(letters) == 200
        server.wait()
        app.update()
        assert world.run_system(letters) == 1200


def test_a_field_that_a_kernel_cannot_reach_needs_no_new_kernel(tmp_path, monkeypatch):
    monkeypatch.setenv("COVEY_CACHE_DIR", str(tmp_path))

    @dataclass(eq=False, repr=False, kw_only=True)
    class Level:
        size: int
        rest: object

    @compiled
    def size_of(level: Res[Level]):
        return level.size

    world = App().world
    for size, rest in enumerate([None, ["text"], {1: 2.0}]):
        world.insert_resource(Level(size=size, rest=rest))
        assert world.run_system(size_of) == size
        if size == 0:
            kernels = {*cache.folder().iterdir()}
    assert {*cache.folder().iterdir()} == kernels


def test_another_array_in_an_asset_needs_no_new_kernel(tmp_path, monkeypatch):
    monkeypatch.setenv("COVEY_CACHE_DIR", str(tmp_path))

    @compiled
    def brightest(images: Res[Assets[Image]], sprites: Query[Sprite]):
        return sum(int(images.get(sprite.image).pixels[:, :, 0].max()) for sprite in sprites)

    with App().add_plugins(AssetPlugin(watch=False)) as app:
        app.world.resource(AssetServer).add_type(Image)
        for size in range(1, 120):
            image = Image(np.full((size, 2), size, np.uint8))
            app.world.spawn(Sprite(app.world.resource(Assets[Image]).add(image)))
            if size in (1, 2, 119):
                assert app.world.run_system(brightest) == sum(range(size + 1))
            if size == 1:
                kernels = {*cache.folder().iterdir()}
        assert {*cache.folder().iterdir()} == kernels


def test_a_scene_is_switched_to_by_its_function_or_its_name(same):
    lines = same(
        """
        from covey.scene import ScenePlugin, Scenes

        def menu(world: World):
            print("menu")

        def cave(world: World):
            print("cave")

        def set_up(app):
            app.add_plugins(ScenePlugin(menu, cave))

        def run(scenes: ResMut[Scenes], time: Res[Time]):
            name = "menu" if time.frame < 3 else "caev"
            scenes.switch(cave if scenes.current != "cave" else name)
        """,
        frames=5,
        may_raise=True,
    )
    assert {"menu", "cave"} < {*lines}
    assert "Did you mean 'cave'?" in lines[-1]


def test_input_and_the_window_are_read_in_full(same):
    lines = same(
        """
        from covey.input import Gamepads, InputPlugin, InputQueue, Key, Keyboard, Mouse
        from covey.window import Window

        def set_up(app):
            app.add_plugins(InputPlugin()).insert_resource(Window())
            app.world.resource(InputQueue).type_text("hi")

        def run(keys: Res[Keyboard], mouse: Res[Mouse], pads: Res[Gamepads], win: ResMut[Window]):
            win.title = f"{keys.text}!"
            print(win.title, win.max_fps, pads.names, mouse.position, keys.held(Key.A))
        """
    )
    assert lines == ["hi! None {} Vec2(0.0, 0.0) False"]


@dataclass
@external
class Tally:
    count: int = 0


BELL = Handle._of_path("bell.wav")


def fades(audio: ResMut[Audio]):
    audio.play(BELL).fade_to(0, 1)


def plays_while_reading(audio: Res[Audio]):
    audio.play(BELL)


def lists_voices(audio: Res[Audio]):
    print(audio.voices)


def loads(server: Res[AssetServer]):
    server.load("bell.wav")


def counts(tally: Local[Tally]):
    tally.count += 1


@pytest.mark.parametrize(
    ("system", "advice"),
    [
        (fades, "use a SoundPlayer"),
        (plays_while_reading, r"Ask for ResMut\[Audio\]"),
        (lists_voices, "cannot use Audio.voices.* It can call play"),
        (loads, "Leave it to an interpreted system"),
        (counts, "cannot change. It is @external"),
    ],
)
def test_what_needs_the_interpreter_is_refused(system, advice):
    with App().add_plugins(AudioPlugin()) as app, pytest.raises(CompileError, match=advice):
        app.add_systems(Update, compiled(system)).update()
