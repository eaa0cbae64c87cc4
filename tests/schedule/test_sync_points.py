import pytest

from covey import (
    Commands,
    Component,
    Entity,
    PostUpdate,
    Query,
    Startup,
    Update,
    World,
    chain,
)


@pytest.fixture
def seen():
    return []


@pytest.fixture
def count(seen):
    """Makes a system that notes how many entities it sees."""

    def make():
        def count(entities: Query[Entity]):
            seen.append(len(entities))

        return count

    return make


def spawn(commands: Commands):
    commands.spawn()


def test_a_spawn_is_seen_after_it_and_in_later_schedules_and_before_it_next_frame(
    app, mode, storage, seen, count
):
    class Bullet(Component, storage=storage): ...

    @mode
    def shoot(commands: Commands):
        commands.spawn(Bullet())

    app.add_systems(Update, chain(count(), shoot, count())).add_systems(PostUpdate, count())
    app.update(0)
    app.update(0)
    assert seen == [0, 1, 1, 1, 2, 2]


def test_a_tie_break_adds_no_sync_point(app, seen, count):
    app.add_systems(Update, spawn, count()).add_systems(PostUpdate, count()).update(0)
    assert seen == [0, 1]


def test_before_makes_a_sync_point_too(app, seen, count):
    counter = count()
    app.add_systems(Update, counter).add_systems(Update, spawn, before=counter).update(0)
    assert seen == [1]


def test_a_sync_point_applies_the_commands_of_every_system_before_it(app, seen, count):
    app.add_systems(Update, spawn, chain(spawn, count()), count()).update(0)
    assert seen == [2, 2]


@pytest.mark.parametrize("between", [0, 1, 3])
def test_commands_are_flushed_before_an_ordered_world_system(app, seen, between):
    def look(world: World):
        seen.append(len(world))

    app.add_systems(Update, chain(spawn, *[lambda: None] * between, look)).update(0)
    assert seen == [1]


def test_a_skipped_system_does_not_take_its_sync_point_away(app, named, seen, count):
    (skipped,) = named("skipped")
    app.add_systems(Update, spawn).add_systems(Update, skipped, after=spawn, run_if=lambda: False)
    app.add_systems(Update, count(), after=skipped).update(0)
    assert seen == [1]


def test_commands_apply_in_linear_order(app, seen):
    def second(commands: Commands):
        commands.run(lambda world: seen.append("second"))

    def first(commands: Commands):
        commands.run(lambda world: seen.append("first"))

    def gate(): ...

    app.add_systems(Update, second, after=gate).add_systems(Update, first, gate).update(0)
    assert seen == ["first", "second"]


def test_the_first_frame_sees_what_startup_spawned(app, seen, count):
    app.add_systems(Update, count()).add_systems(Startup, spawn).update(0)
    assert seen == [1]
