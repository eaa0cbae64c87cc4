import io
import json
import math

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image

from covey import (
    ChildOf,
    Color,
    Component,
    Entity,
    Name,
    SceneError,
    Timer,
    Vec2,
    World,
    batch,
    f32,
    field,
)
from covey.assets import Handle
from covey.render import Camera2D, InheritedVisibility, Visibility
from covey.scene import load, save
from covey.scene.documents import limits
from covey.sprite import Circle, Line, Rectangle, Sprite
from covey.text import Text
from covey.transform import GlobalTransform, Transform

from ..canvas import GREEN, RED, noise
from .scene_files import (
    TYPES,
    Aim,
    Enemy,
    Health,
    Look,
    Mood,
    Patrol,
    Stunned,
    Waypoint,
    entries,
    label,
    loaded,
    named,
    outline,
    write,
)


@pytest.fixture
def file(tmp_path):
    return tmp_path / "level.json"


def test_the_text_has_a_component_a_line(file):
    world = World()
    hero = world.spawn(Transform(x=0.1), Name("hero"), Health(5, 0.3, flash=2.0))
    world.spawn(Aim(hero), ChildOf(hero), Stunned(math.inf))
    save(world, file)
    assert (
        file.read_bytes().decode()
        == """\
{
  "covey_scene": 1,
  "entities": [
    {
      "id": "hero",
      "Name": {"value": "hero"},
      "Health": {"points": 5, "armour": 0.3},
      "Transform": {"translation": [0.1, 0.0, 0.0], "rotation": [0.0, 0.0, 0.0, 1.0], \
"scale": [1.0, 1.0, 1.0]}
    },
    {
      "id": 1,
      "ChildOf": {"parent": "hero"},
      "Aim": {"target": "hero"},
      "Stunned": {"seconds": "inf"}
    }
  ]
}
"""
    )


def test_an_empty_world_and_a_bare_entity(file):
    world = World()
    assert entries(world, file) == [] and len(loaded(file)) == 0
    world.spawn()
    assert entries(world, file) == [{"id": 1}] and len(loaded(file)) == 1


def test_a_long_component_has_a_field_a_line(file):
    class Board(Component):
        cells: list[int] = field(default_factory=list)
        title: str = ""

    world = World()
    world.spawn(Board(list(range(1000, 1040))))
    save(world, file)
    lines = file.read_text().splitlines()
    assert max(map(len, lines)) <= 120 and lines[5:7] == ['      "Board": {', '        "cells": [']
    assert loaded(file, Board).checksum() == world.checksum()


def test_a_private_field_is_written_only_once_it_has_changed(file):
    world = World()
    world.spawn(Health(_hits=2))
    assert entries(world, file)[0]["Health"] == {"points": 10, "armour": 0.0, "_hits": 2}


def test_derived_components_are_left_out_and_come_back(file):
    world = World()
    world.spawn(Sprite())
    assert list(entries(world, file)[0]) == ["id", "Sprite", "Transform"]
    assert len(loaded(file).query(GlobalTransform, InheritedVisibility)) == 1


def test_a_requirement_that_was_removed_stays_away(file):
    world = World()
    world.remove(world.spawn(Enemy()), Health)
    assert entries(world, file) == [{"id": 1, "Enemy": {}, "Health": None}]
    assert loaded(file).checksum() == world.checksum()


def test_names_that_cannot_be_ids_give_way_to_numbers(file):
    world = World()
    for name in ["twin", "twin", "", "a/b", "2", "0", "ünique \ud800"]:
        world.spawn(Name(name))
    assert [each["id"] for each in entries(world, file)] == [1, 2, 3, 4, 5, 6, "ünique \ud800"]
    assert loaded(file).checksum() == world.checksum()


def test_ids_outlast_deletions_and_renames(file):
    world = loaded(write(file, {"id": 1}, {"id": 7}, {"id": "gun"}, {"id": "a", **label("a")}))
    world.despawn(min(world.query(Entity)))
    world.get(named(world, "a"), Name).value = "b"
    world.spawn()
    assert sorted(str(each["id"]) for each in entries(world, file)) == ["7", "8", "a", "gun"]


def test_a_file_that_was_loaded_twice_gets_distinct_ids(file):
    world = loaded(write(file, {"id": "a", "Aim": {"target": "a"}}))
    load(world, file)
    assert entries(world, file) == [
        {"id": "a", "Aim": {"target": "a"}},
        {"id": 1, "Aim": {"target": 1}},
    ]


def test_a_reference_to_the_dead_never_names_the_living(file):
    world = World()
    world.despawn(gone := world.spawn())
    world.spawn(Aim(gone), Patrol([Waypoint(Vec2(), gone)]))
    (entry,) = entries(world, file)
    assert entry["Aim"] == {"target": 0} and entry["Patrol"]["route"][0]["guard"] == 0
    other = loaded(file)
    other.spawn_batch(100)
    aim, patrol = other.query(Aim, Patrol).single()
    assert not other.is_alive(aim.target) and not other.is_alive(patrol.route[0].guard)


def test_siblings_keep_an_order_that_is_not_that_of_spawning(file):
    world = World()
    a, b, c, parent = (world.spawn(Name(name)) for name in ("a", "b", "c", "parent"))
    for child in (c, a, b):
        world.insert(child, ChildOf(parent))
    assert entries(world, file)[3]["child_order"] == ["c", "a", "b"]
    assert outline(loaded(file)) == "parent(c a b)"


def test_the_order_outlasts_loading_into_recycled_ids(file):
    world = World()
    for entity in world.spawn_batch(3):
        world.despawn(entity)
    load(world, write(file, label("a"), label("b"), label("c")))
    assert [each["id"] for each in entries(world, file)] == ["a", "b", "c"]


def test_overwriting_keeps_the_schema(file):
    save(loaded(write(file, **{"$schema": "../scene.schema.json"})), file)
    assert next(iter(json.loads(file.read_text()).items())) == ("$schema", "../scene.schema.json")


@pytest.mark.parametrize(
    ("old", "schema"),
    [
        ('{"$schema": "é.json", "entities": ["'.encode() + b'\xe9"]}', "é.json"),
        (('{"$schema": "é.json", "entities": ["' + "é" * 3000).encode(), "é.json"),
        (b'{"$schema": "\xe9.json"}', None),
    ],
    ids=["after the schema", "long", "in the schema"],
)
def test_a_file_with_a_bad_byte_can_be_overwritten(file, old, schema):
    file.write_bytes(old)
    save(World(), file)
    assert json.loads(file.read_bytes()).get("$schema") == schema


def test_every_f32_is_read_back_exactly(file):
    class Sample(Component):
        value: f32 = 0.0

    bits = np.random.default_rng(0).integers(0, 1 << 32, 3000, np.uint32)
    bits[:3] = 0x15AE43FD, 0x80000000, 1  # The first one's shortest form rounds wrongly via f64.
    world = World()
    world.spawn_batch(len(bits), batch(Sample, value=bits.view(np.float32)))
    save(world, file)
    assert loaded(file, Sample).checksum() == world.checksum()


class Errand(Component):
    route: list[Waypoint] = field(default_factory=list, native=False)


@pytest.mark.parametrize(
    ("component", "message"),
    [
        (Errand([Waypoint(Vec2()), print]), r"In Errand.route\[1\] of Entity\(2\) \('bad'\): A v"),
        (Look(icon=Handle._counted(9999)), r"In Look.icon of Entity\(2\) .*made in code"),
    ],
)
def test_what_cannot_be_stored_is_named_and_the_old_file_stays(file, component, message):
    world = World()
    world.spawn(Name("good"), type(component)())
    world.spawn(Name("bad"), component)
    file.write_text("old")
    with pytest.raises(SceneError, match=message):
        save(world, file)
    assert file.read_text() == "old"


def test_classes_that_a_file_could_not_tell_apart_are_refused(file):
    class Other(Component, name="Health"): ...

    class Reserved(Component, name="prefab"): ...

    for components, message in [((Health(), Other()), "both called"), (Reserved(), "'prefab'")]:
        (world := World()).spawn(components)
        with pytest.raises(SceneError, match=message):
            save(world, file)


def test_what_could_not_be_loaded_is_not_written(file, monkeypatch):
    monkeypatch.setattr(limits, "MOST_ENTITIES", 2)
    (world := World()).spawn_batch(3)
    with pytest.raises(SceneError, match=r"may have 2 entities.*\.covey"):
        save(world, file)


floats = st.floats(width=32)


@st.composite
def worlds(draw):
    world = World()
    ids = list(map(Entity, world.spawn_batch(draw(st.integers(1, 6))).tolist()))
    anyone = st.none() | st.sampled_from(ids)
    components = st.one_of(
        st.builds(Name, st.text(max_size=3)),
        st.builds(Health, st.integers(-(2**63), 2**63 - 1), floats, _hits=st.integers(0, 2)),
        st.builds(Aim, anyone),
        st.builds(Stunned, st.floats()),
        st.builds(
            Look,
            st.builds(Color, floats, floats),
            st.sampled_from(Mood),
            st.none() | st.just(Handle._of_path("art/é.png")),
            st.builds(Timer, st.floats(0, 9), st.booleans()),
        ),
        st.builds(Patrol, st.lists(st.builds(Waypoint, st.builds(Vec2, floats), anyone))),
    )
    for entity in ids:
        for component in draw(st.lists(components, max_size=4)):
            world.insert(entity, component)
    order = draw(st.permutations(ids))
    for at, child in enumerate(order[1:], 1):
        if draw(st.booleans()):
            world.insert(child, ChildOf(draw(st.sampled_from(order[:at]))))
    return world


@settings(max_examples=50, deadline=None, suppress_health_check=list(HealthCheck))
@given(worlds())
def test_any_world_comes_back_and_is_saved_to_the_same_bytes(file, world):
    save(world, file)
    first, other = file.read_bytes(), loaded(file)
    assert other.checksum() == world.checksum()
    assert all(other.children(each) == world.children(each) for each in world.query(Entity))
    save(other, file)
    assert file.read_bytes() == first


def test_the_engines_components_draw_the_same(file, make_canvas):

    Image.fromarray(noise(8, 8)).save(picture := io.BytesIO(), "png")
    first, second = make_canvas(), make_canvas()
    second.files.write("tile.png", picture.getvalue())
    first.spawn(Camera2D(zoom=1.25), x=3.3)
    body = first.spawn(Rectangle(Vec2(30, 20), RED), x=-4.1)
    first.spawn(Circle(6, GREEN), ChildOf(body), y=5.7)
    first.spawn(Sprite(first.load("tile.png", picture.getvalue()), flip_x=True), x=14)
    first.spawn(Text("Hi", size=18), y=-9)
    first.spawn(Line(Vec2(-20, -9), Vec2(20, 9), width=2))
    first.spawn(Circle(), Visibility(False))
    expected = first.shot()
    save(first.world, file)
    load(second.world, file, TYPES)
    assert len(np.unique(expected.reshape(-1, 3), axis=0)) > 50
    np.testing.assert_array_equal(second.shot(), expected)
