import pytest

from covey import (
    ChildOf,
    Commands,
    Component,
    Entity,
    Name,
    OnAdd,
    OnRemove,
    Query,
    ScheduleError,
    Update,
    World,
    batch,
)


@pytest.fixture
def heard(world, Health):
    """Each Health that came or went, with the value that its observer could read."""
    heard = []
    for sign, kind in (("+", OnAdd), ("-", OnRemove)):

        def note(event, sign=sign):
            heard.append(f"{sign}{world.get(event.entity, Health).value}")

        world.observe(kind[Health], note)
    return heard


def test_they_run_while_the_component_can_be_read(world, heard, Health):
    entity = world.spawn(Health(1))
    world.insert(entity, Health(2))
    world.remove(entity, Health)
    world.remove(entity, Health)
    world.insert(entity, Health(3))
    world.despawn(entity)
    assert heard == ["+1", "-2", "+3", "-3"]


def test_they_fire_after_each_command(app, heard, mode, Health):
    @mode
    def churn(commands: Commands):
        entity = commands.spawn(Health(1))
        commands.insert(entity, Health(2))
        commands.remove(entity, Health)
        commands.insert(entity, Health(3))
        commands.despawn(entity)
        commands.insert(entity, Health(4))

    app.add_systems(Update, churn).update(0)
    assert heard == ["+1", "-2", "+3", "-3"]


def test_their_commands_apply_before_the_next_command(app, world, mode, Health):
    counts = []

    def name_it(event: OnAdd[Health], commands: Commands, names: Query[Name]):
        counts.append(len(names))
        commands.insert(event.entity, Name("named"))

    @mode
    def spawn(commands: Commands):
        for _ in range(3):
            commands.spawn(Health())

    world.observe(OnAdd[Health], name_it)
    app.add_systems(Update, spawn).update(0)
    assert counts == [0, 1, 2]


def test_batches_and_required_components_are_announced(world, heard, Health):
    class Enemy(Component, requires=(Health,)): ...

    def reinforce(commands: Commands):
        commands.spawn_batch(2, Enemy())

    world.spawn_batch(2, batch(Health, value=[1, 2]))
    world.spawn_batch(0, Health())
    world.insert(world.spawn(Health(3)), Enemy())
    world.spawn(Enemy())
    world.run_system(reinforce)
    assert heard == ["+1", "+2", "+3", "+100", "+100", "+100"]


def test_an_entity_observer_can_wait_for_a_reserved_id(world, Health):
    heard = []

    def spawn(commands: Commands):
        commands.spawn(Health())
        entity = commands.spawn(Health())
        world.observe(OnAdd[Health], heard.append, entity=entity)
        world.observe(OnRemove[Health], heard.append, entity=entity)
        return entity

    entity = world.run_system(spawn)
    world.despawn(entity)
    assert heard == [OnAdd(entity), OnRemove(entity)]


def test_a_handler_may_despawn_the_entity(world, heard, Health, Brick):
    def end(event, world: World):
        world.despawn(event.entity)

    with world.observe(OnAdd[Brick], end):
        assert not world.is_alive(world.spawn(Health(1), Brick()))
    world.observe(OnRemove[Brick], end)
    world.remove(world.spawn(Health(2), Brick()), Brick, Health)
    world.despawn(world.spawn(Health(3), Brick()))
    assert (heard, len(world)) == (["+1", "-1", "+2", "-2", "+3", "-3"], 0)


def test_the_change_is_made_even_when_a_handler_raises(world, Health):
    for kind in (OnAdd, OnRemove):
        world.observe(kind[Health], lambda event: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        world.spawn(Health())
    entity = world.query(Entity).single()
    with pytest.raises(ZeroDivisionError):
        world.despawn(entity)
    assert len(world) == 0


def test_a_call_that_raises_loses_only_its_own_commands(world, Health):
    def mourn(event: OnRemove[Health], healths: Query[Health], commands: Commands):
        commands.spawn(Name(str(healths[event.entity].value)))
        1 / healths[event.entity].value

    parent = world.spawn(Health(1))
    world.spawn_batch(2, batch(Health, value=[0, 2]), ChildOf(parent))
    world.observe(OnRemove[Health], mourn)
    with pytest.raises(ZeroDivisionError):
        world.despawn(parent)
    assert list(world.query(Name)) == [Name("1"), Name("2")]


def test_a_child_that_a_handler_rescues_is_not_announced(world, heard, Health):
    def rescue(event, world: World):
        world.remove(world.children(event.entity)[0], ChildOf)

    parent = world.spawn(Health(1))
    saved, _ = world.spawn_batch(2, batch(Health, value=[2, 3]), ChildOf(parent))
    world.observe(OnRemove[Health], rescue, entity=parent)
    world.despawn(parent)
    assert (heard[3:], list(world.query(Entity))) == (["-1", "-3"], [saved])


def test_handlers_that_undo_each_other_are_stopped(world, Health):
    def take(event, commands: Commands):
        commands.remove(event.entity, Health)

    def give(event, commands: Commands):
        commands.insert(event.entity, Health())

    world.observe(OnAdd[Health], take)
    world.observe(OnRemove[Health], give)
    with pytest.raises(ScheduleError, match="100 deep"):
        world.spawn(Health())
