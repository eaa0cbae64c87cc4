import base64
import enum
import io
from dataclasses import dataclass

import jsonschema
import numpy as np
import PIL.Image
import pytest

from covey import (
    App,
    Array,
    Changed,
    ChildOf,
    Color,
    Component,
    DefaultPlugins,
    Entity,
    Headless,
    Name,
    OnAdd,
    Query,
    Resource,
    Time,
    Timer,
    Update,
    Vec2,
    f32,
    field,
    u8,
)
from covey.assets import Assets, AssetServer, MemorySource
from covey.remote import limits
from covey.render import ClearColor, Image
from covey.sprite import Sprite
from covey.transform import Transform
from covey.window import WindowPlugin


class Mood(enum.Enum):
    CALM = 1
    ANGRY = 2


@dataclass
class Item:
    label: str
    place: Vec2


class Body(Component):
    mass: f32 = 0.1
    size: Vec2 = Vec2(1, 2)
    level: u8 = 0
    mood: Mood = Mood.CALM
    target: Entity | None = None
    cooldown: Timer = field(default_factory=lambda: Timer(2.0))


class Bag(Component):
    items: list[Item] = field(default_factory=list)
    anything: object = None
    cache: int = field(default=0, transient=True)


class Burning(Component, storage="sparse"):
    seconds: float = 3.0


class Badge(Component, frozen=True):
    rank: int
    stars: int = 0


class Tally(Resource):
    points: int = 0
    cells: Array[np.uint8] = field(default_factory=lambda: np.zeros(2, np.uint8))
    cache: int = field(default=0, transient=True)


def look(bodies: Query[Body]) -> None:
    """The game knows the classes of its systems' modules."""


@pytest.fixture
def call(connect):
    client = connect(App(threads=1).add_systems(Update, look))
    client("covey.pause")
    return client


def test_query_filters_and_options(call):
    first = call.world.spawn(Name("a"), Burning(1.5))
    second = call.world.spawn(Name("b"), Badge(2))
    third = call.world.spawn(Badge(3))
    data = {"components": ["Name"], "option": ["Burning"], "has": ["Badge", "Nothing"]}
    assert call("world.query", data=data) == [
        {
            "entity": first,
            "components": {"Name": {"value": "a"}, "Burning": {"seconds": 1.5}},
            "has": {"Badge": False, "Nothing": False},
        },
        {
            "entity": second,
            "components": {"Name": {"value": "b"}},
            "has": {"Badge": True, "Nothing": False},
        },
    ]
    narrow = {"with": ["Badge"], "without": ["Name", "Bag"]}
    assert call("world.query", data={"option": "all"}, filter=narrow) == [
        {"entity": third, "components": {"Badge": {"rank": 3, "stars": 0}}}
    ]
    assert call("world.query", offset=1, limit=1) == [{"entity": second, "components": {}}]
    assert call("world.query", filter={"with": ["Nme"]}) == []
    code, message = call.refusal("world.query", filter={"with": ["Nme"]}, strict=True)
    assert (code, "Did you mean 'Name'?" in message) == (-23402, True)


def test_get_and_list(call):
    entity = call.world.spawn(Body(mood=Mood.ANGRY), Bag(anything=print))
    found = call("world.get_components", entity=str(int(entity)), components=["Body", "Name", "X"])
    body = found["components"]["Body"]
    assert [body[k] for k in ("mass", "size", "mood", "target")] == [0.1, [1, 2], "ANGRY", None]
    assert {k: e["code"] for k, e in found["errors"].items()} == {"Name": -23403, "X": -23402}
    opaque = {"$type": "covey.Opaque", "value": "builtin_function_or_method"}
    assert call("world.get_components", entity=entity, components=["Bag"], strict=True) == {
        "Bag": {"items": [], "anything": opaque}
    }
    assert call("world.list_components", entity=entity) == ["Bag", "Body"]
    assert {"Badge", "Name", "Burning"} <= set(call("world.list_components"))


def test_a_class_that_the_world_meets_later_is_known(call):
    class Late(Component): ...

    assert "Late" not in call("world.list_components")
    assert call("world.list_components", entity=call.world.spawn(Late())) == ["Late"]


def test_what_was_read_can_be_spawned(call):
    target = call.world.spawn()
    values = Body(2.5, Vec2(3, 4), 255, Mood.ANGRY, target), Bag([Item("key", Vec2(5, 6))], {1: 2})
    names = ["Body", "Bag"]
    read = call("world.get_components", entity=call.world.spawn(values), components=names)
    twin = Entity(call("world.spawn_entity", components=read["components"])["entity"])
    assert (call.world.get(twin, Body), call.world.get(twin, Bag)) == values


def test_insert_remove_and_despawn(call):
    world, entity = call.world, call.world.spawn(Name("old"))
    given = {"Name": {"value": "new"}, "Burning": {}, "Transform": {"y": 2, "scale": [3, 3, 3]}}
    assert call("world.insert_components", entity=entity, components=given) is None
    assert (world.get(entity, Name).value, world.get(entity, Burning).seconds) == ("new", 3.0)
    assert (world.get(entity, Transform).y, world.get(entity, Transform).scale.z) == (2, 3)
    assert call("world.remove_components", entity=entity, components=["Burning", "Bag"]) is None
    assert not world.has(entity, Burning)
    world.spawn(ChildOf(entity))
    assert call("world.despawn_entity", entity=entity) is None
    assert len(world) == 0


@pytest.mark.parametrize(
    ("cls", "path", "value", "read", "expected"),
    [
        (Body, "mass", 4, lambda c: c.mass, 4.0),
        (Body, ".size.y", 7, lambda c: c.size, Vec2(1, 7)),
        (Body, "size[0]", 7, lambda c: c.size, Vec2(7, 2)),
        (Body, "mood", "ANGRY", lambda c: c.mood, Mood.ANGRY),
        (Body, "cooldown.seconds", 5, lambda c: c.cooldown.seconds, 5.0),
        (Bag, "items[0].place.x", 9, lambda c: (c.items, c.cache), ([Item("a", Vec2(9, 0))], 8)),
        (Bag, "anything.deep.y", 1, lambda c: c.anything, {"deep": Vec2(0, 1)}),
        (Badge, "stars", 5, lambda c: c, Badge(1, 5)),
        (Transform, "x", 3, lambda c: tuple(c.translation), (3, 0, 0)),
    ],
)
def test_mutate(call, cls, path, value, read, expected):
    bag = Bag([Item("a", Vec2())], {"deep": Vec2()}, 8)
    entity = call.world.spawn(Body(), bag, Badge(1), Transform())
    changes = call.world.query(Entity, where=Changed[cls])
    list(changes)
    call("world.mutate_components", entity=entity, component=cls.__name__, path=path, value=value)
    assert read(call.world.get(entity, cls)) == expected
    assert list(changes) == [entity]


def test_reparent(call):
    parent, first, second = (call.world.spawn() for _ in range(3))
    call("world.reparent_entities", entities=[second, first], parent=parent)
    assert call.world.children(parent) == [second, first]
    call("world.reparent_entities", entities=[second])
    assert call.world.children(parent) == [first]


def test_resources(call):
    assert call.refusal("world.get_resources", resource="Tally")[0] == -23502
    assert {"Tally", "Time"} <= set(call("world.list_resources"))
    call("world.insert_resources", resource="Tally", value={"points": 1})
    tally = call.world.resource(Tally)
    tally.cache = 8
    call("world.insert_resources", resource="Tally", value={"cells": [1, 2, 3]})
    assert (tally.points, tally.cells.tolist(), tally.cache) == (0, [1, 2, 3], 8)
    call("world.mutate_resources", resource="Tally", path=".points", value=7)
    cells = {"dtype": "uint8", "shape": [3], "data": "AQID"}
    assert call("world.get_resources", resource="Tally") == {"value": {"points": 7, "cells": cells}}
    call("world.remove_resources", resource="Tally")
    assert not call.world.has_resource(Tally)


def test_a_refused_call_changes_nothing(call):
    world = call.world
    root = world.spawn(Body(), Bag(anything=[print]), Transform())
    child, other = world.spawn(ChildOf(root)), world.spawn()
    world.despawn(dead := world.spawn())
    world.insert_resource(Tally())
    good = {"Name": {"value": "good"}}
    bad_parts = [
        (-23402, {"Body": {"level": 256}}),
        (-23402, {"Body": {"mass": "heavy"}}),
        (-23402, {"Body": {"mas": 1}}),
        (-23402, {"Body": {"mood": "SAD"}}),
        (-23402, {"Body": {"target": -1}}),
        (-23402, {"Body": None}),
        (-23402, {"Badge": {}}),
        (-23402, {"Bag": {"cache": 1}}),
        (-23402, {"Bag": {"anything": {"$type": "os.system", "value": "true"}}}),
        (-23402, {"Transform": {"x": [1]}}),
        (-23402, {"GlobalTransform": {}}),
        (-23402, {"Tally": {}}),
        (-23401, {"ChildOf": {"parent": dead}}),
    ]
    bad_paths = [
        ("Body", "size.z", 1),
        ("Body", "size[2]", 1),
        ("Body", "size.x.x", 1),
        ("Body", "mass.x", 1),
        ("Body", "size..x", 1),
        ("Body", "", 1),
        ("Body", "__class__", 1),
        ("Body", "level", 1.5),
        ("Bag", "anything[0].value", 1),
        ("Bag", "items[0]", 1),
    ]

    def mutation(entity, component, path, value):
        params = {"entity": entity, "component": component, "path": path, "value": value}
        return "world.mutate_components", params

    cases = [
        *((code, "world.spawn_entity", {"components": good | bad}) for code, bad in bad_parts),
        *(
            (code, "world.insert_components", {"entity": other, "components": good | bad})
            for code, bad in bad_parts
        ),
        *((-23402, *mutation(root, *bad)) for bad in bad_paths),
        (-23403, *mutation(other, "Body", "mass", 1)),
        (-23404, *mutation(child, "ChildOf", "parent", child)),
        (-23402, "world.remove_components", {"entity": root, "components": ["Body", "X"]}),
        (-23404, "world.reparent_entities", {"entities": [other, root], "parent": child}),
        (-23401, "world.reparent_entities", {"entities": [other, dead], "parent": root}),
        (-23401, "world.despawn_entity", {"entity": dead}),
        *((-32602, "world.despawn_entity", {"entity": e}) for e in (0, 1 << 63, 1.0, True, "²")),
        (-23501, "world.insert_resources", {"resource": "Tally", "value": {"points": 1, "x": 1}}),
        (-23501, "world.insert_resources", {"resource": "Time", "value": {}}),
        (-23501, "world.remove_resources", {"resource": "Time"}),
        (-23501, "world.mutate_resources", {"resource": "Tally", "path": "cells", "value": [300]}),
        (-32602, "covey.step", {"frames": 0}),
    ]
    before, saved = world.checksum(), world.snapshot()
    replies = call.batch(*((method, params) for _, method, params in cases))
    assert [each.get("error", {}).get("code") for each in replies] == [c for c, _, _ in cases]
    assert world.checksum() == before
    next_id = world.spawn()
    world.restore(saved)
    assert world.spawn() == next_id


def test_an_observers_error_is_reported_and_the_game_goes_on(call, caplog):
    call.world.observe(OnAdd[Burning], lambda event: 1 / 0)
    code, message = call.refusal("world.spawn_entity", components={"Burning": {}})
    assert (code, message) == (-32603, "ZeroDivisionError: division by zero")
    assert "world.spawn_entity failed" in caplog.text
    assert len(call("world.query")) == 1


def test_large_results_are_refused_and_can_be_paged(call):
    ids = call.world.spawn_batch(100_000, Body())
    data = {"components": ["Body"]}
    assert call.refusal("world.query", data=data)[0] == -32001
    page = call("world.query", data=data, offset=99_998, limit=5)
    assert [row["entity"] for row in page] == ids[-2:].tolist()


def test_large_fields_count_by_their_size(call):
    loop = []
    loop += [loop, loop]
    size = limits.MOST_VALUES * limits.BYTES_PER_VALUE
    for value in (Name("x" * size), Bag(anything=np.zeros(size, bool)), Bag(anything=loop)):
        params = {"entity": call.world.spawn(value), "components": [type(value).__name__]}
        assert call.refusal("world.get_components", **params)[0] == -32001


def test_pause_step_and_resume(call):
    start, elapsed = call.world.resource(Time).frame, call.world.resource(Time).elapsed
    read = "world.get_resources", {"resource": "Time"}
    before, step, after = call.batch(read, ("covey.step", {"frames": 3, "delta": 0.125}), read)
    assert before["result"]["value"]["frame"] == start
    assert step["result"] == {"frame": start + 3, "paused": True}
    assert after["result"]["value"]["elapsed"] == pytest.approx(elapsed + 0.375)
    assert call("covey.resume") == {"frame": start + 3, "paused": False}
    call.app.update(0.1)
    assert call.world.resource(Time).frame > start + 3


def test_the_schemas_describe_what_is_read(call):
    entity = call.world.spawn(Body(), Bag([Item("a", Vec2())]))
    schemas = call("registry.schema")
    values = call("world.get_components", entity=entity, components=["Body", "Bag"], strict=True)
    for name, value in values.items():
        jsonschema.validate(value, schemas[name])
    assert not jsonschema.Draft7Validator(schemas["Body"]).is_valid({"level": 256})
    assert schemas["Tally"]["reflectTypes"] == ["Resource"]


def test_discover_describes_the_parameters(call):
    document = call("rpc.discover")
    assert {"openrpc", "info", "methods"} <= document.keys()
    methods = {each["name"]: each for each in document["methods"]}
    assert len(methods) == 20
    params = methods["world.get_components"]["params"]
    assert [(each["name"], each["required"]) for each in params] == [
        ("entity", True),
        ("components", True),
        ("strict", False),
    ]
    rule = next(p["schema"] for p in methods["world.query"]["params"] if p["name"] == "filter")
    validator = jsonschema.Draft7Validator(rule | {"components": document["components"]})
    assert validator.is_valid({"with": ["Name"]})
    assert not validator.is_valid({"with": "Name"})


def test_a_game_that_draws_nothing_has_no_screenshot(call):
    code, message = call.refusal("covey.screenshot")
    assert (code, "DefaultPlugins" in message) == (-32002, True)


def test_a_spawned_sprite_loads_its_image_and_is_in_the_screenshot(connect, gpu):
    app = App(threads=1).add_plugins(DefaultPlugins(WindowPlugin(width=32, height=16)))
    app.insert_resource(Headless()).insert_resource(ClearColor(Color(0, 0, 1)))
    server = app.world.resource(AssetServer).add_source("mem", files := MemorySource())
    PIL.Image.new("RGB", (4, 4), "red").save(data := io.BytesIO(), "PNG")
    files.write("red.png", data.getvalue())
    call = connect(app)
    call("covey.pause")
    entity = call("world.spawn_entity", components={"Sprite": {"image": "mem://red.png"}})["entity"]
    server.wait()
    call("covey.step", frames=2)
    assert app.world.resource(Assets[Image]).get(app.world.get(Entity(entity), Sprite).image)
    shot = call("covey.screenshot")
    picture = PIL.Image.open(io.BytesIO(base64.b64decode(shot["png"])))
    assert picture.size == (shot["width"], shot["height"]) == (32, 16)
    assert [picture.getpixel(at)[:3] for at in ((0, 0), (16, 8))] == [(0, 0, 255), (255, 0, 0)]
