import copy

import pytest

from covey import (
    Component,
    DeadEntityError,
    MissingComponentError,
    Mut,
    Name,
    Query,
    Timer,
    Update,
)


def test_two_references_see_each_others_writes(world, Position):
    entity = world.spawn(Position(1, 2))
    kept = world.get(entity, Position)
    world.get(entity, Position).x += 1
    assert kept.x == 2


def test_a_reference_follows_its_entity_from_table_to_table(world, Position):
    entity, other = world.spawn(Position(1, 1)), world.spawn(Position(2, 2))
    kept = world.get(entity, Position)
    world.insert(entity, Name())
    kept.x = 9
    assert world.get(entity, Position) == Position(9, 1)
    assert world.get(other, Position) == Position(2, 2)


def test_a_reference_follows_its_row_through_growth_and_removals(world, Health):
    first = world.spawn(Health(1))
    kept = world.get(world.spawn(Health(2)), Health)
    world.despawn(first)
    world.spawn_batch(10_000, Health(3))
    assert kept.value == 2


def test_a_reference_raises_once_its_entity_is_gone(world, Health):
    entity = world.spawn(Health(1))
    kept = world.get(entity, Health)
    world.despawn(entity)
    newer = world.spawn(Health(2))
    for use in (lambda: kept.value, lambda: setattr(kept, "value", 3), lambda: copy.copy(kept)):
        with pytest.raises(DeadEntityError):
            use()
    assert world.get(newer, Health).value == 2


def test_a_reference_raises_once_its_component_is_gone(world, Health):
    entity = world.spawn(Health())
    kept = world.get(entity, Health)
    world.remove(entity, Health)
    for _ in range(2):
        with pytest.raises(MissingComponentError, match="has no Health"):
            kept.value = 1


def test_a_dead_reference_can_still_be_printed(world, Health):
    entity = world.spawn(Health())
    kept = world.get(entity, Health)
    world.despawn(entity)
    assert repr(kept) == "<Health: DeadEntityError>"


def test_a_copy_is_a_plain_value(world, Health):
    entity = world.spawn(Health(1))
    plain = copy.copy(world.get(entity, Health))
    plain.value = 2
    assert world.get(entity, Health).value == 1
    world.despawn(entity)
    assert plain == Health(2)


def test_a_copy_of_a_read_only_reference_is_writable(app, world, Health):
    copies = []

    def read(healths: Query[Health]):
        copies.append(copy.copy(healths.single()))

    world.spawn(Health(1))
    app.add_systems(Update, read).update(0)
    copies[0].value += 1
    assert copies == [Health(2)]


def test_a_kept_timer_follows_its_entity_and_dies_with_it(world, storage):
    class Gun(Component, storage=storage):
        shots: int = 0
        cooldown: Timer = Timer(1.0)

    entity = world.spawn(Gun())
    cooldown = world.get(entity, Gun).cooldown
    world.insert(entity, Name())
    cooldown.tick(0.5)
    assert world.get(entity, Gun).cooldown.elapsed == 0.5
    world.despawn(entity)
    with pytest.raises(DeadEntityError):
        cooldown.tick(0.5)


def test_items_kept_from_a_loop_each_stay_with_their_entity(world, Position, Health):
    for number in range(20):
        world.spawn(Position(number, 0), Health(number))
    rows = list(world.query(Position, Health))
    some = [health for _, health in world.query(Position, Health) if health.value % 3 == 0]
    bare = list(world.query(Health))
    assert [(position.x, health.value) for position, health in rows] == [(n, n) for n in range(20)]
    assert [health.value for health in some] == list(range(0, 20, 3))
    assert [health.value for health in bare] == list(range(20))


def test_a_reference_kept_by_a_system_works_in_later_frames(app, world, Health):
    kept = []

    def heal(healths: Query[Mut[Health]]):
        kept[:] = kept or healths
        kept[0].value += 1

    entity = world.spawn(Health(0))
    app.add_systems(Update, heal).update(0)
    world.insert(entity, Name())
    app.update(0)
    assert world.get(entity, Health).value == 2


def test_a_number_that_was_read_keeps_its_value_while_others_are_read(world):
    class Reading(Component):
        value: float

    for number in range(50):
        world.spawn(Reading(number + 0.5))
    kept = [each.value for each in world.query(Reading) if each.value % 3 < 2]
    assert kept == [number + 0.5 for number in range(50) if number % 3 < 2]
