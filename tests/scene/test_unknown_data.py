"""Data that was loaded as unknown comes back when its class appears."""

import copy
import functools
import importlib
import sys
import textwrap
import threading

import pytest

from covey import (
    App,
    Changed,
    ChildOf,
    Component,
    Entity,
    Name,
    OnAdd,
    OnLoad,
    Query,
    SceneError,
    Update,
    World,
    field,
)
from covey.reflect.descriptor import descriptor_classes, set_descriptor_classes
from covey.scene import load, save
from covey.scripting import ScriptPlugin

HEAD = """
import enum
from dataclasses import dataclass
from covey import *
from covey.scripting import Script
"""
ENEMIES = """
class Goblin(Component):
    hp: int = 5
    target: Entity | None = None
    loot: list = field(default_factory=list)
class Angry(Component, storage="sparse"):
    level: float = 0.0
class Wave(Resource):
    number: int = 0
    boss: Entity | None = None
@dataclass
class Quests:
    done: list
@dataclass(frozen=True)
class Sword:
    owner: object = None
class Shield:
    pass
class Rune(enum.Enum):
    FIRE = 1
"""
SCRIPT = """
class Guard(Script):
    starts: int = 0
    steps: int = 0
    updates: int = 0
    pings: int = 0
    async def start(self):
        self.starts += 1
        self.observe(OnAdd[Name], self.hear)
        while True:
            await wait_seconds(0.25)
            self.steps += 1
    def hear(self, event):
        self.pings += 1
    def update(self):
        self.updates += 1
"""


class Bag(Component):
    items: list[object] = field(default_factory=list)


class Lazy:
    """A module of the game that can be imported, and be forgotten as by a new process."""

    def __init__(self, folder):
        self.folder = folder

    def imported(self, source=ENEMIES):
        (self.folder / "lazy_enemies.py").write_text(HEAD + textwrap.dedent(source))
        importlib.invalidate_caches()
        return importlib.import_module("lazy_enemies")

    def forget(self):
        for each in vars(sys.modules.pop("lazy_enemies", self)).values():
            if isinstance(each, type) and each.__module__ == "lazy_enemies":
                each.__covey_superseded__ = True


@pytest.fixture
def lazy(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    yield (made := Lazy(tmp_path))
    made.forget()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "slot.covey"


@pytest.fixture
def saved(lazy, path):
    """A running game, with its checksum and the order of its names."""
    m, app = lazy.imported(), App()
    world, loot = app.world, ["gold"]
    hero = world.spawn(Name("hero"), Bag())
    for number in range(3):
        goblin = world.spawn(Name(f"goblin {number}"), m.Goblin(number, hero), ChildOf(hero))
    world.spawn(Name("last"))
    world.get(goblin, m.Goblin).loot = loot
    shield = m.Shield()
    shield.itself, shield.loot = shield, loot
    sword = m.Sword(hero)
    world.get(hero, Bag).items = [loot, sword, (shield, 1), {m.Rune.FIRE: shield}, {sword}]
    world.insert(goblin, m.Angry(2.0))
    world.insert_resource(m.Wave(7, goblin))
    world.insert_resource(m.Quests([hero, loot]))
    app.update(0.1)
    save(world, path)
    result = world.checksum(), names_in(world)
    lazy.forget()
    return result


def names_in(world):
    return [name.value for name in world.query(Name)]


def loaded(path, world=None, **options):
    world = App().world if world is None else world
    load(world, path, [Bag], **({"replace": True} | options))
    return world


def check_whole(world, m):
    ((hero, bag),) = world.query(Entity, Bag)
    goblins = list(world.query(Entity, m.Goblin))
    assert [(g.hp, g.target) for _, g in goblins] == [(0, hero), (1, hero), (2, hero)]
    assert world.children(hero) == [entity for entity, _ in goblins]
    boss, goblin = goblins[-1]
    assert world.get(boss, m.Angry).level == 2.0
    assert world.resource(m.Wave) == m.Wave(7, boss)
    loot, sword, (shield, _), runes, swords = bag.items
    assert world.resource(m.Quests).done == [hero, ["gold"]]
    assert goblin.loot is loot is shield.loot is world.resource(m.Quests).done[1]
    assert sword == m.Sword(hero) and sword in swords
    assert runes[m.Rune.FIRE] is shield is shield.itself


def test_a_query_finds_what_was_loaded_before_the_import(saved, lazy, path):
    world = loaded(path)
    check_whole(world, lazy.imported())
    assert (world.checksum(), names_in(world)) == saved
    assert world._before_use is None


def test_an_app_has_it_before_the_systems_of_the_next_frame(saved, lazy, path):
    app, seen = App(), []

    def look(bags: Query[Bag]) -> None:
        seen.extend(type(bag.items[1]).__name__ for bag in bags)

    loaded(path, app.add_systems(Update, look).world)
    app.update(0.1)
    m = lazy.imported()
    app.update(0.1)
    assert seen == ["Unknown", "Sword"]
    check_whole(app.world, m)


@pytest.mark.parametrize("replace", [True, False])
@pytest.mark.parametrize("saves_again", [0, 2])
def test_it_survives_other_ids_and_other_saves(saved, lazy, path, replace, saves_again):
    for _ in range(saves_again + 1):
        world = World()
        world.despawn(world.spawn_batch(9, Name("other"))[4])
        save(loaded(path, world, replace=replace), path)
    m = lazy.imported()
    check_whole(world, m)
    check_whole(loaded(path), m)


def test_two_loads_keep_their_own_entities_and_objects(saved, lazy, path):
    world = loaded(path, loaded(path), replace=False)
    goblins = list(world.query(lazy.imported().Goblin, ChildOf))
    assert len(goblins) == 6
    assert all(goblin.target == child.parent for goblin, child in goblins)
    for goblin, _ in (goblins[2], goblins[5]):
        assert goblin.loot is world.get(goblin.target, Bag).items[0]


def test_snapshots_from_before_and_after_can_be_restored(saved, lazy, path):
    world = App().world
    empty = world.snapshot()
    before = loaded(path, world).snapshot()
    world.restore(before)
    check_whole(world, m := lazy.imported())
    after = world.snapshot()
    for snapshot in (before, after, before):
        world.restore(empty)
        assert not len(world.query(m.Goblin)) and not world.has_resource(m.Quests)
        world.restore(snapshot)
        check_whole(world, m)
        assert (world.checksum(), names_in(world)) == saved


def test_it_is_migrated_and_gets_what_it_now_requires(saved, lazy, path):
    world = loaded(path, loaded(path), replace=False)
    m = lazy.imported("""
        class Speed(Component):
            value: float = 3.0
        class Goblin(Component, version=2, storage="sparse", requires=Speed):
            health: float = 0
            prey: Entity | None = field(default=None, was="target")
            armour: int = 4
            @staticmethod
            def migrate(fields, version):
                return {"health": fields["hp"] * 10, "target": fields["target"]}
        class Angry(Component):
            level: int = 0
    """)
    rows = list(world.query(m.Goblin, m.Speed, ChildOf))
    assert [(g.health, g.armour, s.value) for g, s, _ in rows] == [
        (0, 4, 3),
        (10, 4, 3),
        (20, 4, 3),
    ] * 2
    assert all(goblin.prey == child.parent for goblin, _, child in rows)
    assert [each.level for each in world.query(m.Angry)] == [2, 2]


def test_what_does_not_fit_is_named_once_and_kept(saved, lazy, path, caplog):
    world = loaded(path)
    m = lazy.imported("class Goblin(Component):\n    hp: Vec2 = Vec2(0, 0)")
    caplog.clear()
    world.spawn(m.Goblin())
    assert len(world.query(m.Goblin)) == len(world.query(m.Goblin)) == 1
    (message,) = caplog.messages
    assert "Goblin.hp of Entity" in message and "The data is kept" in message
    save(world, path)
    world = loaded(path)
    assert len(world.query(m.Goblin)) == 1
    world.despawn(world.query(Entity, m.Goblin).single()[0])
    save(world, path)
    lazy.forget()
    check_whole(loaded(path), lazy.imported())


def test_rows_do_not_move_in_a_loop_or_an_observer(saved, lazy, path):
    world, counts = loaded(path), []
    for _ in world.query(Bag):
        m = lazy.imported()
        counts.append(len(world.query(m.Goblin)))
    check_whole(world, m)
    lazy.forget()
    world = loaded(path)
    world.observe(OnAdd[Name], lambda _: counts.append(len(world.query(lazy.imported().Goblin))))
    world.spawn(Name("new"))
    assert counts == [0, 0]
    check_whole(world, lazy.imported())


@pytest.mark.parametrize("replace", [True, False])
def test_observers_hear_what_they_would_have_heard_of_the_load(saved, lazy, path, replace):
    app, heard = App(), []
    app.world.spawn(Name("first"))
    app.update(0.1)
    loaded(path, app.world, replace=replace)
    m = lazy.imported()
    for moment in (OnAdd, OnLoad):
        app.world.observe(moment[m.Goblin], lambda event: heard.append(type(event)))
    app.update(0.1)
    assert heard == [OnLoad if replace else OnAdd] * 3


def test_a_local_class_is_met_through_a_call_or_a_later_load(path, tmp_path):
    def define():
        class Hidden(Component):
            value: int = 0

        return Hidden

    entity = (world := World()).spawn(define()(3))
    save(world, path)
    save(World(), empty := tmp_path / "empty.covey")
    assert loaded(path, World()).get(entity, define()).value == 3
    assert loaded(path, World()).has(entity, define())
    (world := loaded(path, World())).remove(entity, cls := define())
    assert not world.has(entity, cls)
    load(world := loaded(path, World()), empty, [cls])
    assert world._before_use is None and world.get(entity, cls).value == 3


def test_change_stamps_are_kept(lazy, path):
    m, world = lazy.imported(), World()
    first, _ = world.spawn(m.Goblin(1)), world.spawn(m.Goblin(2))
    world.query(m.Goblin, where=Changed[m.Goblin])
    world.run_system(lambda: None)
    world.get(first, m.Goblin).hp = 3
    stamps = [each[:2].tolist() for each in world._stores[m.Goblin].parts[0].stamps[:2]]
    save(world, path)
    lazy.forget()
    world = loaded(path, World())
    assert world.has(first, cls := lazy.imported().Goblin)
    assert [each[:2].tolist() for each in world._stores[cls].parts[0].stamps[:2]] == stamps


def test_a_placeholder_says_what_it_stands_for(saved, path):
    sword = loaded(path).query(Bag).single().items[1]
    assert repr(sword) == "<Sword, whose class is not known>"
    for use in (lambda: sword.owner, sword, lambda: sword[0], lambda: setattr(sword, "a", 1)):
        with pytest.raises(
            (AttributeError, TypeError), match=r"Sword came from.*Import lazy_enemies"
        ):
            use()


def test_a_copy_of_the_app_recovers_by_itself(saved, lazy, path):
    app = App()
    loaded(path, app.world)
    app.update(0.1)
    twin, m = copy.deepcopy(app), lazy.imported()
    check_whole(twin.world, m)
    check_whole(app.world, m)


@pytest.mark.parametrize("saves_again", [False, True])
def test_a_script_goes_on_without_a_second_start(lazy, path, saves_again):
    def play(app, guard, cls):
        for _ in range(6):
            app.update(0.1)
        app.world.spawn(Name("noise"))
        script = app.world.get(guard, cls)
        return script.starts, script.steps, script.updates, script.pings

    m, app = lazy.imported(SCRIPT), App().add_plugins(ScriptPlugin())
    play(app, guard := app.world.spawn(m.Guard()), m.Guard)
    save(app.world, path)
    expected = play(app, guard, m.Guard)
    lazy.forget()
    for _ in range(1 + saves_again):
        app = App().add_plugins(ScriptPlugin())
        loaded(path, app.world)
        app.update(0.0)
        save(app.world, path)
    assert play(app, guard, lazy.imported(SCRIPT).Guard) == expected
    assert expected[0] == 1 and expected[3] == 2


class Shield:
    """It has the name of a class in the module that the game imports late."""


def test_a_class_of_another_module_is_not_taken_for_its_namesake(saved, lazy, path):
    world = loaded(path)
    assert type(world.query(Bag).single().items[2][0]) is not Shield
    check_whole(world, lazy.imported())


def test_a_clone_recovers_its_own(saved, lazy, path):
    world = loaded(path)
    clone = copy.deepcopy(world)
    save(copy.deepcopy(clone), path)
    m = lazy.imported()
    for each in (clone, world, loaded(path)):
        check_whole(each, m)
        assert (each.checksum(), names_in(each)) == saved
        each.query(Bag).single().items.clear()


HEX = """
class Hex:
    def __init__(self, q, r): self.q, self.r = q, r
    def size(self): return self.q + self.r
"""
HEX_DESCRIPTOR = """
from covey.reflect import Descriptor
class HexDescriptor(Descriptor):
    cls, dtypes = Hex, ("int32", "int32")
    def split(self, value): return value.q, value.r
    def join(self, parts): return Hex(*parts)
"""
TILE = """
class Tile(Component):
    at: Hex
    path: list[Hex]
"""
SPELLS = """
def cast(power=7): return power
def spell(power): return lambda: power
"""


@pytest.fixture
def forget(lazy):
    """Forget the module's descriptors too."""
    before = descriptor_classes()

    def forget():
        lazy.forget()
        set_descriptor_classes(before)

    yield forget
    forget()


@pytest.mark.parametrize("is_saved_again", [False, True])
@pytest.mark.parametrize(
    ("source", "make", "use"),
    [
        (HEX + HEX_DESCRIPTOR, lambda m: m.Hex(3, 4), lambda item: item.size()),
        (HEX, lambda m: m.Hex(3, 4).size, lambda item: item()),
        (HEX, lambda m: m.Hex, lambda item: item(3, 4).size()),
        (SPELLS, lambda m: m.cast, lambda item: item()),
        (SPELLS, lambda m: m.spell(7), lambda item: item()),
        (SPELLS, lambda m: functools.partial(m.cast, 7), lambda item: item()),
    ],
    ids=["described", "method", "class", "function", "closure", "partial"],
)
@pytest.mark.parametrize("holders", [1, 2])
def test_code_and_described_values_wait_for_their_module(
    lazy, forget, path, source, make, use, holders, is_saved_again
):
    world = World()
    hero = world.spawn(Bag())
    world.get(hero, Bag).items = [make(lazy.imported(source))] * holders
    save(world, path)
    forget()
    load(world := World(), path)
    with pytest.raises((TypeError, AttributeError), match="Import lazy_enemies"):
        use(world.get(hero, Bag).items[0])
    if is_saved_again:
        save(world, path)
        load(world := World(), path)
    lazy.imported(source)
    world.spawn()
    assert list(map(use, world.get(hero, Bag).items)) == [7] * holders


@pytest.mark.parametrize("head", ["", "@dataclass"])
def test_a_save_from_before_a_descriptor_opens(lazy, forget, path, head):
    source = head + HEX.replace("    def __init__", "    q: int\n    r: int\n    def __init__")
    m, world = lazy.imported(source + TILE), World()
    tile = world.spawn(m.Tile(m.Hex(1, 2), []))
    world.get(tile, m.Tile).path = [world.get(tile, m.Tile).at, m.Hex(3, 4)]
    save(world, path)
    forget()
    m = lazy.imported(source + HEX_DESCRIPTOR + TILE)
    load(world := World(), path)
    loaded = world.get(tile, m.Tile)
    assert [(each.q, each.r) for each in (loaded.at, *loaded.path)] == [(1, 2), (1, 2), (3, 4)]


def test_an_entity_is_refused_among_native_parts(lazy, forget):
    m = lazy.imported(HEX + HEX_DESCRIPTOR + TILE)
    with pytest.raises(TypeError, match="Remove dtypes from HexDescriptor"):
        m.Tile(m.Hex(Entity(1), 2), [])


def test_a_shared_object_that_does_not_fit_stays_shared_in_the_next_save(lazy, path):
    source = "@dataclass\nclass Gem:\n    carats: int\n"
    world = World()
    hero = world.spawn(Bag())
    world.get(hero, Bag).items = [lazy.imported(source).Gem(3)] * 2
    save(world, path)
    lazy.forget()
    load(world := World(), path)
    lazy.imported(source + "    cut: str\n")
    save(world, path)
    lazy.forget()
    m = lazy.imported(source)
    load(world := World(), path)
    first, second = world.get(hero, Bag).items
    assert first is second and first == m.Gem(3)


def test_a_scene_says_why_it_cannot_hold_a_placeholder(lazy, path):
    world = World()
    world.spawn(Bag([lazy.imported().Shield(), threading.Lock()]))
    save(world, path)
    lazy.forget()
    load(world := World(), path)
    for cause in ("its class is not known. Import that", "a value that was not saved"):
        with pytest.raises(SceneError, match=cause):
            save(world, path.with_suffix(".json"))
        del world.query(Bag).single().items[0]
