import json
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from covey import (
    Color,
    Component,
    Entity,
    OnAdd,
    Resource,
    SceneError,
    Timer,
    Vec2,
    Vec3,
    World,
    field,
)
from covey.scene import load, save
from covey.scene.documents import limits
from covey.transform import Transform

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
    label,
    loaded,
    named,
    outline,
    refusal,
    scene,
    under,
    write,
)

FORMATS = Path(__file__).parent / "formats"


@pytest.fixture
def file(tmp_path):
    return tmp_path / "level.json"


@pytest.fixture
def sample(tmp_path):
    for each in FORMATS.glob("*.json"):
        shutil.copy(each, tmp_path)
    return tmp_path / "scene-1.json"


def test_a_file_of_format_1_keeps_its_meaning(sample):
    world = loaded(sample)
    assert outline(world) == "hero(shield sword) boss(gun(muzzle)) guard"
    hero, boss, guard, gun = (named(world, name) for name in ("hero", "boss", "guard", "gun"))
    assert world.get(hero, Transform).translation == Vec3(1.5, -2, 0)
    look = world.get(hero, Look)
    assert (look.tint, look.mood, look.icon.path) == (Color(1, 0.5, 0), Mood.ANGRY, "art/hé.png")
    assert look.blink == Timer(2.0, True, 0.25)
    assert world.get(hero, Aim).target == named(world, "muzzle")
    assert world.get(boss, Health) == Health(500, 0.25) and world.get(guard, Health).points == 20
    assert world.get(gun, Aim).target == boss and not world.has(gun, Stunned)
    assert world.get(guard, Patrol).route == [Waypoint(Vec2(3, 4), boss)]
    assert not world.is_alive(world.get(guard, Aim).target)
    assert world.get(guard, Stunned).seconds == float("inf")


@pytest.mark.parametrize("name", sorted(each.name for each in FORMATS.glob("*.json")))
def test_a_file_of_format_1_is_written_again_as_it_was(sample, name):
    save(loaded(sample.with_name(name)), sample.with_name("again.json"))
    assert sample.with_name("again.json").read_text("utf-8") == (FORMATS / name).read_text("utf-8")


def reordered(plain):
    if isinstance(plain, dict):
        return {key: reordered(plain[key]) for key in reversed(plain)}
    return list(map(reordered, plain)) if isinstance(plain, list) else plain


RESAVED = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "two-boms": lambda text: ("\ufeff" + text).encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16-be": lambda text: text.encode("utf-16-be"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "tabs": lambda text: text.replace("  ", "\t").encode(),
    "reordered": lambda text: json.dumps(reordered(json.loads(text))).encode(),
    "whole": lambda text: text.replace(".0,", ",").replace(".0]", "]").encode(),
    "fractional": lambda text: json.dumps(json.loads(text, parse_int=float)).encode(),
    "backslashes": lambda text: text.replace('"prefab": "', '"prefab": ".\\\\').encode(),
}


@pytest.mark.parametrize("name", ["level.json", "outer.json"])
def test_a_bad_byte_is_refused_with_its_file_and_line(file, name):
    file.write_bytes('{"covey_scene": 1, "$schema": "é",\n"entities": ["'.encode() + b'\xe9"]}')
    write(file.with_name("outer.json"), {"prefab": "level.json"})
    message = refusal(file.with_name(name))
    assert "level.json" in message
    assert "Line 2: the byte 0xE9 is not valid UTF-8. Save the file as UTF-8." in message


@pytest.mark.parametrize("way", RESAVED)
def test_files_as_people_save_them(sample, way):
    clean = loaded(sample)
    for each in sample.parent.glob("*.json"):
        each.write_bytes(RESAVED[way](each.read_text("utf-8")))
    world = loaded(sample)
    assert world.checksum() == clean.checksum()
    assert list(world.query(Entity)) == list(clean.query(Entity))


def test_a_file_written_by_hand(file):
    hero = {**label("hero"), "Transform": {"y": 2, "x": 1}, "Look": {"tint": "#f00"}, "Enemy": {}}
    world = loaded(write(file, {"Aim": {"target": "hero"}, "Health": {"hp": 4}}, hero))
    assert world.query(Aim).single().target == named(world, "hero")
    transform, look, health, _ = world.query(Transform, Look, Health, Enemy).single()
    assert (transform, look, health) == (Transform(x=1, y=2), Look(Color(1, 0, 0)), Health())
    assert world.query(Health, Aim).single()[0].points == 4


def test_loading_adds_and_returns_the_entities_in_order(file):
    world = World()
    world.spawn()
    write(file, {"id": 1, "Aim": {"target": 2}}, {"id": 2}, {"Aim": {"target": "1"}})
    for _ in range(2):
        a, b, c = load(world, file, TYPES)
        assert (world.get(a, Aim).target, world.get(c, Aim).target) == (b, a)
    assert len(world) == 7


def test_replacing_checks_first_and_revives_no_id(file):
    world = World()
    old = world.spawn()
    with pytest.raises(SceneError):
        load(world, write(file, {"id": 1, **under(1)}), replace=True)
    assert world.is_alive(old)
    load(world, write(file, {}), replace=True)
    assert len(world) == 1 and not world.is_alive(old)


def test_observers_see_the_whole_scene(file):
    world, seen = World(), []
    world.observe(
        OnAdd[Aim], lambda e: seen.append(world.is_alive(world.get(e.entity, Aim).target))
    )
    load(world, write(file, {"Aim": {"target": "later"}}, {"id": "later"}), TYPES)
    assert seen == [True]


def test_a_class_migrates_its_older_versions(file):
    class Speed(Component, version=2):
        metres: float = 0.0

        @staticmethod
        def migrate(fields, version):
            return {"metres": fields["centimetres"] / 100}

    world = loaded(write(file, {"Speed": {"centimetres": 250}}), Speed)
    save(world, file)
    assert json.loads(file.read_text())["versions"] == {"Speed": 2}
    assert loaded(file, Speed).query(Speed).single().metres == 2.5
    assert "Speed of an entity: Its migrate failed" in refusal(write(file, {"Speed": {}}), Speed)


class Owned(Component):
    owner: Entity
    weight: float
    tags: list[str] = field(default_factory=list)


class Score(Resource): ...


MISTAKES = [
    ({"Helth": {}}, "Line 6, in the entity 'a': No component 'Helth' is known. Did you mean 'Hea"),
    ({"prefabb": "x"}, "Did you mean 'prefab'?"),
    ({"Health": {"pionts": 1}}, "Line 7, in Health.pionts of the entity 'a': Health has no field"),
    ({"Health": {"points": "9"}}, "points of the entity 'a': It must be a whole number, not \"9\""),
    ({"Health": {"points": 1.5}}, "It must be a whole number, not 1.5."),
    ({"Health": {"points": True}}, "It must be a whole number, not true."),
    ({"Health": {"armour": None}}, "It must be a number, not null."),
    ({"Health": {"armour": 10**400}}, "Line 7, in Health.armour"),
    ({"Health": {"_hits": 256}}, "255"),
    ({"Health": {"hp": 1, "points": 2}}, "It is an old name of 'points', which is given too."),
    ({"Name": "a"}, 'It must be an object of its fields, as {"value": ...}, not "a".'),
    ({"Name": {"value": 5}}, "It must be text, not 5."),
    ({"Transform": {"x": "1"}}, "in Transform.x of the entity 'a': It must be a number"),
    ({"Transform": {"scale": [1, 2]}}, "It must be a list of 3 numbers, not [1, 2]."),
    ({"Look": {"mood": "angry"}}, "Mood has no member 'angry'. Did you mean 'ANGRY'?"),
    ({"Look": {"tint": "red"}}, "'red' is not a colour."),
    ({"Look": {"blink": {"second": 1}}}, "Timer has no field 'second'. Did you mean 'seconds'?"),
    ({"Aim": {"target": "aa"}}, "No entity has the id 'aa'. Did you mean 'a'?"),
    ({"Aim": {"target": "a/b"}}, "'a' is no instance of a prefab"),
    ({"Aim": {"target": True}}, "It must be the id of an entity, not true."),
    ({"Patrol": {"route": [{"place": [0, 0], "guard": 9}]}}, "in Patrol.route[0].guard of"),
    ({"Owned": {"owner": "a"}}, "Owned.weight is not given, and has no default."),
    ({"Owned": {"weight": 1}}, "Owned.owner is not given, and has no default."),
    ({"Owned": {"owner": None, "weight": 1}}, "It must be the id of an entity, not null."),
    (under("a"), "cycle: the entity 'a' (line 4) is its own ancestor"),
    (under(0), "The parent of the entity 'a' (line 4) is not in the file."),
    ({"GlobalTransform": {}}, "The engine computes GlobalTransform"),
    ({"Score": {}}, "Score is a resource"),
    ({"overrides": {}}, 'Only an entity with a "prefab" has them.'),
    ({"child_order": ["b"]}, "in the child_order of the entity 'a': No entity has the id 'b'."),
    ({"id": "a/b"}, 'Line 5, in "id": It must be text without a slash'),
    ({"id": 0}, "a whole number from 1, not 0."),
]


@pytest.mark.parametrize(("entity", "message"), MISTAKES)
def test_a_mistake_in_an_entity(file, entity, message):
    found = refusal(write(file, {"id": "a", **entity}), Owned, Score)
    assert found.startswith("Cannot load level.json. ") and message in found


BAD_TEXTS = [
    ("", "It is empty."),
    ("[]", "It is not a scene."),
    ('{"frames": {}}', "It is not a scene."),
    ('{"covey_scene": 2, "new": 1}', "It is of format 2, and this Covey reads up to 1."),
    ('{"covey_scene": "1"}', 'It must be 1, not "1".'),
    ('{"covey_scene": 1,\n"entitys": []}', "Line 2: A scene has no key 'entitys'. Did you mean"),
    ('{"covey_scene": 1, "entities": {}}', "It must be a list"),
    ('{"covey_scene": 1, "entities": [{},\n3]}', "Line 2, in an entity: It must be an object"),
    ('{"covey_scene": 1,\n // why\n}', "Line 2, column 2: JSON has no comments"),
    ('{"covey_scene": 1, "entities": [{},]}', "no comma before a closing bracket"),
    ('{"covey_scene": 1\n"entities": []}', "Line 2, column 1: a comma or a closing bracket is"),
    ("{'covey_scene': 1}", "straight double quotes"),
    ('{"covey_scene": 1,\n<<<<<<< HEAD\n', "merge conflict"),
    (scene(label("a"))[:-12], "ends too early"),
    (scene({"Aim": {}, "Look": {}}).replace("Look", "Aim"), "Line 6: 'Aim' is given twice"),
    (scene({"id": 1}, {"id": "1"}), "Line 8: The id '1' is taken, on line 5."),
    (scene({}, {"Aim": {"target": 1}}), "No entity has the id 1."),
    (scene({"Aim": {}}, versions={"Aim": 2}), "version 2, and this game has version 1"),
    (scene(versions={"Aim": "2"}), 'in "versions"'),
    ('{"a": "[",\n"b": ' + "[" * 100_000, "Line 2: brackets are nested more than 256 deep."),
    ('{"covey_scene":\n' + "1" * 5000 + "}", "Line 2: a number has too many digits."),
]


@pytest.mark.parametrize(("text", "message"), BAD_TEXTS, ids=range(len(BAD_TEXTS)))
def test_a_mistake_in_the_text(file, text, message):
    file.write_text(text)
    assert message in refusal(file)


def test_brackets_in_text_are_no_nesting(file):
    name = '\\"' + "[" * 1000 + "\\"
    assert outline(loaded(write(file, label(name), label("{" * 1000)))).startswith(name)


def test_files_that_are_missing_too_large_or_no_files(file, monkeypatch):
    assert "No such file" in refusal(file)
    file.mkdir()
    assert "It is a folder" in refusal(file)
    monkeypatch.setattr(limits, "LARGEST_FILE", 10)
    assert "a scene may have" in refusal(write(file.with_name("large.json")))


WORDS = ["id", "prefab", "overrides", "child_order", "$type", "value", "gun", "boss/gun", "hero"]
WORDS += ["Aim", "target", "ChildOf", "parent", "x", "nan", "Entity", "list", "scene-1.json", "\0"]
atoms = st.none() | st.booleans() | st.integers(-1, 3) | st.floats() | st.sampled_from(WORDS)
junk = st.recursive(
    atoms | st.just(10**30),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from(WORDS), inner),
    max_leaves=5,
)


def slots_of(plain):
    for key in plain if isinstance(plain, dict) else range(len(plain)):
        yield plain, key
        if isinstance(plain[key], dict | list):
            yield from slots_of(plain[key])


def loads_or_is_refused(sample):
    world = World()
    empty = world.checksum()
    try:
        load(world, sample, TYPES)
    except SceneError:
        assert (world.checksum(), world.spawn()) == (empty, 1)
    else:  # What loads can be saved, and means the same then.
        save(world, again := sample.with_name("again.json"))
        assert loaded(again).checksum() == world.checksum()


fuzzing = settings(max_examples=150, deadline=None, suppress_health_check=list(HealthCheck))
names = st.sampled_from(sorted(each.name for each in FORMATS.glob("*.json")))


@fuzzing
@given(names, st.data())
def test_altered_data_loads_or_is_refused(sample, name, data):
    plain = json.loads((FORMATS / name).read_bytes())
    slots = list(slots_of(plain))
    holder, key = slots[data.draw(st.integers(0, len(slots) - 1))]
    if isinstance(holder, dict) and data.draw(st.booleans()):
        key = data.draw(st.sampled_from(WORDS))
    holder[key] = data.draw(junk)
    sample.with_name(name).write_text(json.dumps(plain))
    try:
        loads_or_is_refused(sample)
    finally:
        shutil.copy(FORMATS / name, sample.parent)


@fuzzing
@given(st.integers(0, 2000), st.integers(0, 30), st.binary(max_size=3))
def test_altered_bytes_load_or_are_refused(sample, at, cut, put):
    data = (FORMATS / sample.name).read_bytes()
    sample.write_bytes(data[:at] + put + data[at + cut :])
    loads_or_is_refused(sample)
