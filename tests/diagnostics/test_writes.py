import math

import numpy as np
import pytest

from covey import (
    App,
    Array,
    Changed,
    Commands,
    Component,
    Entity,
    Event,
    FixedUpdate,
    Last,
    Mut,
    Query,
    ResMut,
    Resource,
    Schedule,
    Update,
    World,
    chain,
    field,
)
from covey.diagnostics import Timeline, WriteLog
from covey.scripting import Script, ScriptPlugin


class Health(Component):
    points: int = 10
    armour: float = 0.0


class Score(Resource):
    value: int = 0


def hurt(healths: Query[Mut[Health]]):
    for health in healths:
        health.points -= 1


def run(app, frames=1):
    for _ in range(frames):
        app.update(1 / 60)


def told(log):
    return [(each.frame, each.system, each.kind, each.old, each.new) for each in log.writes]


@pytest.fixture
def app():
    with App(threads=2) as app:
        yield app


def test_writes_are_told_in_order_with_their_place(app, mode, storage):
    class Fuel(Component, storage=storage):
        litres: int = 10
        price: float = math.nan

    @mode
    def burn(tanks: Query[Mut[Fuel]]):
        for tank in tanks:
            tank.litres -= 3

    @mode
    def clamp(tanks: Query[Mut[Fuel]]):
        for tank in tanks:
            tank.litres = max(tank.litres, 0)

    def only_look(tanks: Query[Mut[Fuel]]):
        assert [tank.litres for tank in tanks]

    app.world.spawn(Fuel(50))
    car = app.world.spawn(Fuel())
    run(app.add_systems(FixedUpdate, burn).add_systems(Update, only_look, clamp))
    log = WriteLog(app, car, Fuel)
    run(app)
    assert told(log) == [
        (2, "burn", "changed", {"litres": 7}, {"litres": 4}),
        (2, "clamp", "equal", {}, {}),
    ]
    first = log.writes[0]
    assert (first.schedule, first.file, first.through_commands) == ("FixedUpdate", __file__, False)
    with open(__file__, encoding="utf-8") as source:
        assert "def burn" in source.readlines()[first.line]
    assert str(first) == f"2 FixedUpdate burn (test_writes.py:{first.line}): litres 7 -> 4"


def test_commands_are_put_down_to_the_system_that_gave_them(app):
    hero = app.world.spawn()

    def give(commands: Commands):
        commands.insert(hero, Health(5))

    def give_again(commands: Commands):
        commands.insert(hero, Health(5))

    def take(commands: Commands):
        commands.remove(hero, Health)

    app.add_systems(Update, give, give_again).add_systems(Last, take)
    app.configure_schedule(Update, apply_commands="end")
    log = WriteLog(app, hero, Health)
    run(app)
    assert told(log) == [
        (1, "give", "inserted", {}, {"points": 5, "armour": 0.0}),
        (1, "give_again", "equal", {}, {}),
        (1, "take", "removed", {"points": 5, "armour": 0.0}, {}),
    ]
    assert all(each.through_commands for each in log.writes)


def test_changes_outside_any_system(app):
    hero = app.world.spawn(Health())
    log = WriteLog(app.add_systems(Update, hurt), hero, Health)
    app.world.get(hero, Health).armour = 2.0
    run(app)
    app.world.insert(hero, Health(9, 2.0))
    assert log.writes[-1].kind == "equal"
    app.world.despawn(hero)
    assert [each[:3] for each in told(log)] == [
        (0, None, "changed"),
        (1, "hurt", "changed"),
        (1, None, "equal"),
        (1, None, "removed"),
    ]
    assert str(log.writes[0]) == "0 - outside any system: armour 0 -> 2"


def test_moving_to_another_table_is_no_write(app):
    class Tag(Component): ...

    other, hero = app.world.spawn(Health(1)), app.world.spawn(Health())
    log = WriteLog(app, hero, Health)
    app.world.despawn(other)
    app.world.insert(hero, Tag())
    assert str(log) == "Nothing has written it."


def test_a_nested_schedule_a_script_and_an_observer_are_named(app):
    class Poke(Event): ...

    class Healer(Script):
        def update(self, world: World):
            world.get(hero, Health).points += 100

    def on_poke(event: Poke, healths: Query[Mut[Health]]):
        healths[hero].points = 0

    def direct(world: World):
        world.get(hero, Health).points += 5
        world.run_schedule(inner)
        world.trigger(Poke())
        world.get(hero, Health).points += 7

    inner, hero = Schedule("Inner"), app.world.spawn(Health(), Healer())
    app.add_plugins(ScriptPlugin()).add_systems(inner, hurt).add_systems(Last, direct)
    app.world.observe(Poke, on_poke)
    with WriteLog(app, hero, Health) as log:
        run(app)
    assert [(w.schedule, w.within or w.system, w.new["points"]) for w in log.writes] == [
        ("Update", "Healer", 110),
        ("Last", "direct", 115),
        ("Inner", "hurt", 114),
        ("Last", "on_poke", 0),
        ("Last", "direct", 7),
    ]
    assert log.writes[0].line == Healer.update.__code__.co_firstlineno
    run(app)
    assert (len(log.writes), app._schedules.tracers) == (5, [])


def test_resources_and_the_insides_of_objects(app):
    class Thing:
        pass

    class Bag(Resource):
        items: list[str] = field(default_factory=list)
        grid: Array[np.float64] = field(default_factory=lambda: np.zeros(2))
        thing: object = field(default_factory=Thing)

    class Plain:
        def __init__(self):
            self.count = 0

    def fill(bag: ResMut[Bag], plain: ResMut[Plain], score: ResMut[Score]):
        bag.items.append("key")
        bag.grid[0] += 1
        plain.count += 1

    app.insert_resource(Bag()).insert_resource(Plain()).add_systems(Update, fill)
    bag, plain, score = (WriteLog(app, each) for each in (Bag, Plain, Score))
    app.insert_resource(Score(3))
    run(app, 2)
    last = bag.writes[-1]
    assert (list(last.new), last.old["items"]) == (["items", "grid"], ["key"])
    assert (last.old["grid"].tolist(), last.new["grid"].tolist()) == ([1, 0], [2, 0])
    assert told(plain)[-1] == (2, "fill", "changed", {"count": 1}, {"count": 2})
    assert told(score) == [(0, None, "inserted", {}, {"value": 3})]


def test_it_keeps_the_last_frames_and_follows_the_timeline(app):
    hero = app.world.spawn(Health())
    timeline = Timeline(app.add_systems(Update, hurt), every=1)
    run(app, 2)
    log = WriteLog(app, hero, Health, frames=3)
    run(app, 6)
    for frame, frames in ((8, [6, 7, 8]), (4, [3, 4]), (1, []), (7, [5, 6, 7]), (3, [3])):
        timeline.go_to(frame)
        assert [each.frame for each in log.writes] == frames
    timeline.play()
    run(app)
    assert told(log)[1:] == [(4, "hurt", "changed", {"points": 7}, {"points": 6})]


def test_an_edit_while_a_frame_stands_is_no_systems_doing(app):
    def wait():
        app.world.get(hero, Health).points = 50
        timeline.step_frame()

    hero = app.world.spawn(Health())
    timeline = Timeline(app.add_systems(Update, hurt), wait=wait)
    log = WriteLog(app, hero, Health)
    timeline.step_system()
    run(app)
    assert [(each.system, each.new["points"]) for each in log.writes] == [(None, 50), ("hurt", 49)]


def test_a_log_that_begins_within_a_schedule_blames_nobody_for_the_rest_of_it(app):
    def begin(world: World):
        logs[:] = logs or [WriteLog(app, hero, Health)]

    hero, logs = app.world.spawn(Health()), []
    run(app.add_systems(Update, chain(begin, hurt)), 2)
    assert [each[:2] for each in told(logs[0])] == [(2, "hurt")]


def test_watching_changes_no_result(mode):
    @mode
    def sometimes(healths: Query[Mut[Health]]):
        for health in healths:
            health.armour += 1.0
            if health.armour % 3 == 0:
                health.points += 1

    def react(changed: Query[Entity, Changed[Health]], commands: Commands, score: ResMut[Score]):
        score.value += len(changed)
        if score.value % 2:
            commands.spawn(Health(score.value))

    def checksums(is_watched):
        with App(threads=2).insert_resource(Score()) as app:
            hero = app.world.spawn(Health())
            app.add_systems(FixedUpdate, sometimes).add_systems(Update, react)
            logs = [WriteLog(app, hero, Health), WriteLog(app, Score)] if is_watched else []
            found = [(app.update(1 / 100), app.world.checksum()) for _ in range(20)]
            assert all(log.writes for log in logs)
            return found

    assert checksums(True) == checksums(False)


def test_mistakes(app):
    hero = app.world.spawn(Health())
    for arguments, message in (
        ((Health,), r"WriteLog\(app, entity, Component\)"),
        ((hero,), r"WriteLog\(app, entity, Component\)"),
        ((hero, Health()), "the class of a component"),
        (("hero", Health), "not an entity"),
        ((Score(),), "not a class"),
    ):
        with pytest.raises(TypeError, match=message):
            WriteLog(app, *arguments)
    with pytest.raises(ValueError, match="frames is how many"):
        WriteLog(app, Score, frames=0)
    assert app._schedules.tracers == []
