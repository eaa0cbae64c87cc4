import numpy as np
import pytest

from covey import (
    Commands,
    Component,
    Entity,
    Name,
    Query,
    ResMut,
    Resource,
    Update,
    batch,
)


class Score(Resource):
    value: int = 0


def test_spawn_returns_the_id_at_once_and_waits(app, world, frame, mode, Log, Health, Brick):
    class Owner(Component):
        entity: Entity

    @mode
    def build(log: ResMut[Log], commands: Commands, everyone: Query[Entity]):
        entity = commands.spawn(Health(5))
        commands.insert(entity, Brick())
        commands.spawn((Owner(entity), (Health(6),)))
        log.add(entity)
        log.add(len(everyone))

    app.add_systems(Update, build)
    entity, seen = frame()
    assert seen == 0
    assert world.query(Entity, Health, Brick).single() == (entity, Health(5), Brick())
    assert world.query(Owner, Health).single() == (Owner(entity), Health(6))


def test_commands_end_as_if_run_one_by_one(app, world, mode, Health, Brick):
    @mode
    def churn(commands: Commands, entities: Query[Entity]):
        for entity in entities:
            commands.remove(entity, Health)
            commands.insert(entity, Health(2))
            commands.insert(entity, Brick())
            commands.remove(entity, Brick)

    world.spawn(Health(1), Brick())
    world.spawn()
    app.add_systems(Update, churn).update(0)
    assert list(world.query(Health, Brick | None)) == [(Health(2), None)] * 2


def test_a_command_on_the_dead_is_skipped_and_the_others_run(app, world, mode, Health):
    @mode
    def overkill(commands: Commands, entities: Query[Entity]):
        for entity in entities:
            commands.despawn(entity)
            commands.despawn(entity)
            commands.insert(entity, Health(1))
            commands.remove(entity, Health)
            commands.spawn(Health(2))

    world.spawn(Health())
    app.add_systems(Update, overkill).update(0)
    assert (len(world), list(world.query(Health))) == (1, [Health(2)])


def test_a_system_that_raises_loses_its_commands_and_keeps_its_writes(app, world, mode, Health):
    @mode
    def fail(commands: Commands, score: ResMut[Score]):
        commands.spawn(Health(score.value))
        score.value += 1
        score.value += 1 // (score.value - 1)

    app.insert_resource(Score()).add_systems(Update, fail)
    with pytest.raises(ZeroDivisionError):
        app.update(0)
    assert (len(world), world.resource(Score).value) == (0, 1)
    app.update(0)
    assert list(world.query(Health)) == [Health(1)]


def test_an_id_from_a_lost_command_never_comes_alive(app, world):
    lost = []

    def fail(commands: Commands):
        lost.extend([commands.spawn(), *commands.spawn_batch(3)])
        raise RuntimeError

    with pytest.raises(RuntimeError):
        app.add_systems(Update, fail).update(0)
    world.spawn_batch(10)
    assert not any(map(world.is_alive, lost))


def test_values_are_copied_when_queued(app, world, Health):
    ids = []

    def build(commands: Commands):
        health, values = Health(1), np.array([2, 3])
        ids.append(commands.spawn(health))
        ids.extend(commands.spawn_batch(2, batch(Health, value=values)))
        health.value = values[:] = 0

    app.add_systems(Update, build).update(0)
    assert [world.get(entity, Health).value for entity in ids] == [1, 2, 3]


def test_resources_and_functions_take_their_turn(app, world):
    seen = []

    def change(commands: Commands):
        commands.insert_resource(Score(3))
        commands.run(lambda world: seen.append(world.resource(Score).value))
        commands.remove_resource(Score)
        seen.append(world.has_resource(Score))

    app.add_systems(Update, change).update(0)
    assert (seen, world.has_resource(Score)) == ([False, 3], False)


def test_a_queued_function_may_spawn_among_reserved_ids(app, world):
    def build(commands: Commands):
        commands.run(lambda world: world.spawn_batch(100, Name("direct")))
        commands.spawn(Name("queued"))

    app.add_systems(Update, build).update(0)
    assert [name.value for name in world.query(Name)] == ["direct"] * 100 + ["queued"]


def test_a_command_that_raises_is_reported_and_the_others_run(app, world):
    def build(commands: Commands):
        commands.run(lambda world: 1 / 0)
        commands.spawn()

    with pytest.raises(ZeroDivisionError, match="In the system build"):
        app.add_systems(Update, build).update(0)
    assert len(world) == 1


@pytest.mark.parametrize(
    ("method", "arguments"),
    [
        ("spawn", [Name]),
        ("spawn_batch", [Name()]),
        ("insert", [1, 5]),
        ("remove", [1, Name()]),
        ("despawn", [None]),
        ("insert_resource", [Score]),
        ("remove_resource", [Score()]),
        ("run", [3]),
    ],
)
def test_a_bad_argument_raises_at_the_call(app, method, arguments):
    def misuse(commands: Commands):
        with pytest.raises(TypeError):
            getattr(commands, method)(*arguments)
        commands.spawn()

    app.add_systems(Update, misuse).update(0)
    assert len(app.world) == 1
