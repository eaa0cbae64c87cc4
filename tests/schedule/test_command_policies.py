import pytest

from covey import Commands, Component, Entity, Last, Mut, Query, SystemSet, Update, World, chain


class Foo(Component): ...


@pytest.fixture
def count(ran):
    """Makes a system that notes how many entities it sees."""

    def make():
        def count(foos: Query[Foo]):
            ran.append(len(foos))

        return count

    return make


def spawn(commands: Commands):
    commands.spawn(Foo())


def spawn_and_write(commands: Commands, foos: Query[Mut[Foo]]):
    commands.spawn(Foo())


@pytest.mark.parametrize(
    ("policy", "seen"), [("ordered", [0, 2, 2]), ("each", [1, 2, 2]), ("end", [0, 0, 2])]
)
def test_the_policy_says_when_commands_apply(app, mode, ran, count, policy, seen):
    app.configure_schedule(Update, apply_commands=policy)
    app.add_systems(Update, mode(spawn), count(), chain(mode(spawn), count()))
    app.add_systems(Last, count()).update(0)
    assert ran == seen


def test_settings_that_are_not_given_stay(app, ran, count):
    app.configure_schedule(Update, apply_commands="each")
    app.configure_schedule(Update, infer_order=True).add_systems(Update, spawn, count()).update(0)
    assert ran == [1]


def test_an_unknown_policy_is_refused(app):
    with pytest.raises(ValueError, match="'ordered', 'each' or 'end'"):
        app.configure_schedule(Update, apply_commands="never")


def test_a_rule_about_a_type_makes_a_sync_point(app, ran, count):
    app.add_systems(Update, count(), after_writers_of=Foo).add_systems(Update, spawn_and_write)
    app.update(0)
    assert ran == [1]


def test_an_inferred_order_makes_none(app, ran, count):
    app.configure_schedule(Update, infer_order=True)
    app.add_systems(Update, count(), spawn_and_write).update(0)
    assert ran == [0]


def test_an_empty_set_passes_a_sync_point_on_and_adds_none(app, ran, count):
    empty = SystemSet("empty")
    app.configure_set(Update, empty, after=spawn).add_systems(Update, spawn, count())
    app.add_systems(Update, count(), after=empty).update(0)
    assert ran == [0, 1]


def test_an_unordered_world_system_is_no_sync_point(app, ran):
    def look(world: World):
        ran.append(len(world))

    app.add_systems(Update, spawn, look).update(0)
    assert ran == [0]


def test_a_command_for_an_entity_that_an_earlier_system_ended_is_skipped(app, mode):
    @mode
    def end(commands: Commands, foos: Query[tuple[Entity, Foo]]):
        for entity, _ in foos:
            commands.despawn(entity)
            commands.insert(entity, Foo())
            commands.spawn()

    app.world.spawn(Foo())
    app.add_systems(Update, end, end).update(0)
    assert (len(app.world), len(app.world.query(Foo))) == (2, 0)
