"""Each mistake names its cause and its fix, and leaves the world as it was."""

import contextlib

import pytest

from covey import (
    AccessError,
    Component,
    CoveyError,
    DeadEntityError,
    MissingComponentError,
    MissingResourceError,
    Mut,
    Name,
    Query,
    Res,
    Resource,
    Time,
    Timer,
    Update,
    batch,
    u8,
)


class Score(Resource):
    value: int = 0


@pytest.fixture
def refused(world):
    """Like `pytest.raises`, and checks that nothing changed but the clock."""

    def checksum():
        world.insert_resource(Time())
        return world.checksum()

    @contextlib.contextmanager
    def refused(error, message):
        before = checksum()
        with pytest.raises(error, match=message):
            yield
        assert checksum() == before

    return refused


def test_a_write_through_a_read_only_query(app, world, refused, Position):
    def move(positions: Query[Position]):
        for position in positions:
            position.x = 1

    world.spawn(Position())
    app.add_systems(Update, move)
    message = r"move writes Position.x, but its query only reads Position. Ask for Mut\[Position\]"
    with refused(AccessError, message):
        app.update(0)


def test_ticking_the_timer_of_a_read_only_component(app, world, refused, storage):
    class Gun(Component, storage=storage):
        cooldown: Timer = Timer(1.0)

    def cool(guns: Query[Gun]):
        guns.single().cooldown.tick(2.0)

    world.spawn(Gun())
    app.add_systems(Update, cool)
    with refused(AccessError, r"cool writes Gun\.cooldown.*Mut\[Gun\]"):
        app.update(0)


def test_a_write_to_a_read_only_resource(app, refused):
    def cheat(score: Res[Score]):
        score.value = 1

    app.insert_resource(Score()).add_systems(Update, cheat)
    with refused(AccessError, r"cheat writes Score\.value.*ResMut\[Score\]"):
        app.update(0)


def test_a_misspelt_field(world, refused, Health):
    health = world.get(world.spawn(Health()), Health)
    message = "Health has no field 'valeu'. Did you mean 'value'"
    with refused(AttributeError, message):
        health.valeu = 1
    with refused(AttributeError, message):
        _ = health.valeu


def test_a_value_out_of_range_in_a_system(app, world, refused, mode, storage):
    class Ammo(Component, storage=storage):
        count: u8 = 0

    @mode
    def shoot(guns: Query[Mut[Ammo]]):
        for ammo in guns:
            ammo.count -= 1

    world.spawn(Ammo())
    app.add_systems(Update, shoot)
    with refused(OverflowError, r"(?s)Ammo\.count holds 0 to 255, so -1.*wider type.*shoot"):
        app.update(0)


@pytest.mark.parametrize("method", ["get", "insert", "remove", "despawn"])
def test_a_dead_entity(world, refused, Health, method):
    dead = world.spawn(Health())
    world.despawn(dead)
    world.spawn(Health())
    arguments = {"get": [Health], "insert": [Health(1)], "remove": [Health], "despawn": []}
    with refused(DeadEntityError, r"Entity\(1\) is not alive.*is_alive"):
        getattr(world, method)(dead, *arguments[method])


def test_a_missing_component(world, refused, Health):
    entity = world.spawn()
    with refused(MissingComponentError, "has no Health.*try_get"):
        world.get(entity, Health)


def test_a_missing_resource(world, refused):
    with refused(MissingResourceError, r"no Score resource.*insert_resource\(Score"):
        world.resource(Score)


def test_a_missing_resource_in_a_system(app, refused, mode):
    @mode
    def show(score: Res[Score]):
        return

    app.add_systems(Update, show)
    with refused(MissingResourceError, r"show needs the resource Score.*Res\[Score\] \| None"):
        app.update(0)


@pytest.mark.parametrize(
    ("bad", "advice"),
    [
        (Name, r"Call it: Name\("),
        ([Name()], "A bundle is a tuple"),
        (batch(Name), "goes to spawn_batch"),
        (Score(), "derive from Component"),
        (None, "derive from Component"),
    ],
)
def test_something_that_is_no_component(world, refused, Health, bad, advice):
    entity = world.spawn(Health(1))
    with refused(TypeError, advice):
        world.spawn(Health(), bad)
    with refused(TypeError, advice):
        world.insert(entity, Health(2), bad)


def test_a_value_where_a_type_belongs(world, refused, Health):
    entity = world.spawn(Health(), Name())
    with refused(TypeError, "Pass the class, Name"):
        world.remove(entity, Health, Name())


def test_a_component_given_twice(world, refused, Health):
    with refused(ValueError, "Health is given twice.*Leave one out"):
        world.spawn(Health(1), (Health(2),))


@pytest.mark.parametrize("bad", [None, 1.0, "1", True, Name()], ids=repr)
def test_something_that_is_no_entity(world, refused, bad):
    world.spawn()
    with refused(TypeError, "is not an entity. Pass the id"):
        world.despawn(bad)


def test_errors_share_a_base():
    errors = (AccessError, DeadEntityError, MissingComponentError, MissingResourceError)
    assert all(issubclass(error, CoveyError) for error in errors)
