"""Old saves in a game whose classes have changed."""

import enum
import math
import sys
from dataclasses import dataclass
from typing import Any

import pytest

from covey import (
    ChildOf,
    Component,
    Entity,
    Resource,
    SceneError,
    Vec2,
    Vec3,
    World,
    f32,
    field,
    i8,
    i32,
    u8,
)
from covey.assets import Handle
from covey.scene import load, save

from . import every_field as sample

Before = enum.Enum("Kind", "ORC ELF IMP")
After = enum.Enum("Kind", {"ELF": "e", "TROLL": "t", "ORC": "t"})  # ORC has become TROLL.
OldFlags, NewFlags = enum.Flag("Flags", "A B C"), enum.Flag("Flags", "C D A")
PICTURE = sample.PICTURE


def unit(base=Component, line=None, /, **fields):
    """A class called Unit. A field is its annotation, or that and its default."""
    pairs = {name: each if type(each) is tuple else (each,) for name, each in fields.items()}
    namespace = {name: each[1] for name, each in pairs.items() if each[1:]}
    namespace["__annotations__"] = {name: each[0] for name, each in pairs.items()}
    return type(base)("Unit", (base,), namespace, **(line or {}))


@pytest.fixture
def file(tmp_path):
    return tmp_path / "old.covey"


@pytest.fixture
def reopen(file):
    """Saves entities, and adds them to a world of these types. An error must not change that."""

    def reopen(entities, *types):
        old, new = World(), World()
        for each in entities:
            old.insert_resource(each) if isinstance(each, Resource) else old.spawn(each)
        save(old, file)
        new.spawn_batch(10)
        before = new.checksum()
        try:
            load(new, file, types)
        except SceneError as error:
            assert (new.checksum(), new.spawn()) == (before, 11)
            assert str(file) in str(error)
            raise
        return new

    return reopen


def test_a_new_field_takes_its_default(reopen, storage):
    old = unit(Component, {"storage": storage}, hp=int)
    new = unit(speed=(Vec2, Vec2(1, 2)), hp=int, bag=(list[str], field(default_factory=list)))
    first, second = reopen([old(3), old(4)], new).query(new)
    assert (first, second) == (new(Vec2(1, 2), 3, []), new(Vec2(1, 2), 4, []))
    assert first.bag is not second.bag


def test_a_new_field_needs_a_default(reopen):
    with pytest.raises(SceneError, match=r"Unit\.mana is not given, and has no default"):
        reopen([unit(hp=int)(3)], unit(hp=int, mana=int))


def test_a_field_that_is_gone_is_reported_once(reopen, caplog):
    old, new = unit(hp=int, mana=int), unit(hp=int)
    assert list(reopen([old(1, 2), (old(3, 4), sample.Tag())], new, sample.Tag).query(new)) == [
        new(1),
        new(3),
    ]
    (message,) = caplog.messages
    assert "Unit no longer has 'mana'" in message


def test_was_follows_renames(reopen, caplog):
    new = unit(health=(int, field(default=0, was=("life", "hp"))), title=(str, field(was="label")))
    for old in (unit(hp=int, label=str), unit(life=int, title=str), unit(health=int, title=str)):
        assert reopen([old(7, "Sir")], new).query(new).single() == new(7, "Sir")
    assert caplog.messages == []


def test_a_renamed_class_keeps_its_name_in_files(reopen):
    class Soldier(Component, name="Unit"):
        hp: int

    assert reopen([unit(hp=int)(7)], Soldier).query(Soldier).single() == Soldier(7)


@pytest.mark.parametrize("base", [Component, Resource])
@pytest.mark.parametrize(
    ("old", "value", "new", "expected"),
    [
        (i8, -128, int, -128),
        (u8, 255, i32, 255),
        (bool, True, int, 1),
        (i32, 2**31 - 1, float, 2.0**31 - 1),
        (f32, -math.inf, float, -math.inf),
        (float, 0.5, f32, 0.5),
        (int, 100, i8, 100),
        (float, 3.0, int, 3),
        (int, 3, int | None, 3),
        (int | None, 3, float, 3.0),
        (Vec2, Vec2(1, 2), Vec2 | None, Vec2(1, 2)),
        (Before, Before.ELF, After, After.ELF),
        (Before, Before.ORC, After, After.TROLL),
        (Before, Before.ELF, After | None, After.ELF),
        (list[Before], [Before.ELF], list[After], [After.ELF]),
        (OldFlags, OldFlags.A | OldFlags.C, NewFlags, NewFlags.A | NewFlags.C),
        (OldFlags, OldFlags(0), NewFlags, NewFlags(0)),
        (Handle[str], PICTURE, Handle[str] | None, PICTURE),
        (str, PICTURE.path, Handle[str], PICTURE),
    ],
)
def test_a_field_may_change_its_type_while_its_values_fit(reopen, base, old, value, new, expected):
    new = unit(base, x=new)
    world = reopen([unit(base, x=old)(value)], new)
    found = world.resource(new) if base is Resource else world.query(new).single()
    assert (found.x, found.x.__class__) == (expected, type(expected))


@pytest.mark.parametrize(
    ("old", "fine", "bad", "new", "cause"),
    [
        (int, 1, 300, i8, "300"),
        (int, 1, -1, u8, "-1"),
        (float, 1.0, 1.5, int, "whole number, not 1.5"),
        (float, 1.0, math.nan, int, "whole number"),
        (Before, Before.ELF, Before.IMP, After, "Kind has no member 'IMP'"),
        (OldFlags, OldFlags.A, ~OldFlags.A, NewFlags, "Flags has no member 'B'"),
        (Entity | None, Entity(1), None, Entity, "names no entity"),
        (Handle[str] | None, PICTURE, None, Handle[str], "names no asset"),
        (Any, Vec3(), Vec2(), Vec3, "Vec3"),
        (Any, "text", 5, str, "must be text"),
    ],
)
def test_a_value_that_no_longer_fits_is_named(reopen, old, fine, bad, new, cause):
    old = unit(x=old)
    with pytest.raises(SceneError, match=r"In Unit\.x of Entity\(2\b") as caught:
        reopen([old(fine), old(bad)], unit(x=new))
    assert cause in str(caught.value)


def test_an_entity_is_remapped_when_its_field_changes_form(reopen):
    for old, new in ((Entity, Any), (Any, Entity)):
        new = unit(me=new)
        entity, found = reopen([unit(me=old)(Entity(1))], new).query(Entity, new).single()
        assert found.me == entity == 11


def test_a_dataclass_in_a_field_may_change_too(reopen):
    old_item = dataclass(type("Item", (), {"__annotations__": {"name": str, "weight": int}}))

    @dataclass
    class Item:
        name: str
        price: int = 5

    new = unit(bag=list[Item])
    world = reopen([unit(bag=list[old_item])([old_item("axe", 3)])], new)
    assert world.query(new).single().bag == [Item("axe", 5)]


@pytest.mark.parametrize("now", ["table", "sparse"])
def test_storage_may_change(reopen, storage, now):
    old, new = (unit(Component, {"storage": each}, hp=int, who=str) for each in (storage, now))
    entities = [old(1, "a"), (), (old(2, "b"), sample.Tag()), sample.Tag(), old(3, "c")]
    world = reopen(entities, new, sample.Tag)
    assert dict(world.query(Entity, new)) == {11: new(1, "a"), 13: new(2, "b"), 15: new(3, "c")}
    assert sorted(entity for entity, _ in world.query(Entity, sample.Tag)) == [13, 14]


@pytest.mark.parametrize("needed", ["table", "sparse"])
def test_a_new_requirement_is_added_where_it_lacks(reopen, storage, needed):
    class Armour(Component, storage=needed):
        rating: int = 0

        def __post_init__(self):
            self.rating += 1

    old = unit(Component, {"storage": storage})
    new = unit(Component, {"storage": storage, "requires": Armour})
    world = reopen([old(), (old(), Armour(8)), ()], new)
    assert {e: armour.rating for e, armour in world.query(Entity, Armour)} == {11: 1, 12: 9}


class Migrating(Component, name="Unit", version=3):
    place: Vec2
    kind: After
    friend: Entity
    notes: tuple[str, ...] = ()

    @staticmethod
    def migrate(fields, version):
        if version < 2:
            fields["place"] = Vec2(fields.pop("x"), 1 / fields.pop("y"))
        if fields["kind"] == "IMP":
            fields["kind"], fields["notes"] = After.ELF, ["an imp once"]
        return fields


FIRST = unit(x=f32, y=f32, kind=Before, friend=Entity)
SECOND = unit(Component, {"version": 2}, place=Vec2, kind=Before, friend=Entity)


def test_a_migration_gets_the_fields_and_their_version(reopen):
    entities = [FIRST(1, 0.5, Before.IMP, Entity(2)), FIRST(3, 1, Before.ORC, Entity(1))]
    assert list(reopen(entities, Migrating).query(Migrating)) == [
        Migrating(Vec2(1, 2), After.ELF, Entity(12), ("an imp once",)),
        Migrating(Vec2(3, 1), After.TROLL, Entity(11)),
    ]
    world = reopen([SECOND(Vec2(5, 6), Before.ELF, Entity(1))], Migrating)
    assert world.query(Migrating).single().place == Vec2(5, 6)


def test_a_migration_that_fails_names_its_entity(reopen):
    entities = [FIRST(1, y, Before.ELF, Entity(1)) for y in (1, 0)]
    with pytest.raises(SceneError, match=r"Entity\(2\b.*failed on version 1") as caught:
        reopen(entities, Migrating)
    assert isinstance(caught.value.__cause__, ZeroDivisionError)


def test_a_migration_must_return_the_fields(reopen):
    class Unit(Resource, version=2):
        migrate = staticmethod(lambda fields, version: None)

    with pytest.raises(SceneError, match="must return a dict"):
        reopen([unit(Resource)()], Unit)


def test_a_class_from_a_newer_game_is_refused(reopen):
    with pytest.raises(SceneError, match="of version 2, and this game has version 1"):
        reopen([SECOND(Vec2(), Before.ELF, Entity(1))], FIRST)


def test_unknown_types_are_reported_kept_remapped_and_written_back(file, caplog, monkeypatch):
    save(sample.make_world(), file)
    monkeypatch.delitem(sys.modules, sample.__name__)
    for _ in range(2):
        caplog.clear()
        ignorant = World()
        filler = ignorant.spawn_batch(3)
        load(ignorant, file)
        for entity in filler:
            ignorant.despawn(entity)
        save(ignorant, file)
        assert sum("The component Values is not known" in each for each in caplog.messages) == 1
        assert sum("The resource Level is not known" in each for each in caplog.messages) == 1
    world = World()
    hero, first, second = map(Entity, load(world, file, sample.TYPES)[:3].tolist())
    assert hero == 4
    assert world.get(hero, sample.Numbers) == sample.NUMBERS
    assert world.get(hero, sample.Stunned).seconds == 3
    assert world.get(second, sample.Values) == sample.values(hero)
    assert world.get(first, sample.Objects) == sample.objects(second)
    assert world.get(first, ChildOf).parent == world.resource(sample.Level).boss == hero


@pytest.mark.parametrize("now", ["table", "sparse"])
def test_a_class_that_turns_up_later_takes_the_place_of_what_was_kept(reopen, file, storage, now):
    old, new = (unit(Component, {"storage": each}, hp=int) for each in (storage, now))
    world = reopen([old(1), old(2), sample.Level([1], Entity(1))])
    world.insert(Entity(12), new(9))
    world.insert_resource(sample.Level([9], Entity(12)))
    save(world, file)
    load(world := World(), file, (new, sample.Level))
    assert dict(world.query(Entity, new)) == {11: new(1), 12: new(9)}
    assert world.resource(sample.Level).boss == 12


def test_what_was_kept_for_one_save_does_not_leak_into_another(reopen, file, monkeypatch):
    monkeypatch.delitem(sys.modules, sample.__name__)
    world = reopen([sample.Level([1], Entity(1)), sample.Stunned()])
    save(World(), file)
    load(world, file, replace=True)
    save(world, file)
    assert b"Level" not in file.read_bytes()
    assert b"Stunned" not in file.read_bytes()
