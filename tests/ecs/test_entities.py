import numpy as np
import pytest

from covey import Component, DeadEntityError, Entity, Name, Resource, World


def test_an_entity_is_a_positive_int(world):
    entity = world.spawn()
    assert type(entity) is Entity
    assert isinstance(entity, int) and entity > 0


def test_len_counts_the_living(world):
    entities = [world.spawn() for _ in range(3)]
    world.despawn(entities[1])
    assert len(world) == 2
    assert [world.is_alive(entity) for entity in entities] == [True, False, True]


def test_an_empty_world_is_true():
    assert World()


def test_a_stale_id_never_names_a_newer_entity(world, Health):
    stale = []
    for _ in range(100):
        entity = world.spawn(Health())
        assert entity not in stale
        assert not any(world.is_alive(old) or world.has(old, Health) for old in stale)
        world.despawn(entity)
        stale.append(entity)


def test_an_entity_with_no_components_stays_alive(world, Health):
    entity = world.spawn(Health())
    world.remove(entity, Health)
    assert list(world.query(Entity)) == [entity]


def test_a_new_entity_has_nothing_of_the_one_whose_place_it_takes(world, Health):
    world.despawn(world.spawn(Health()))
    assert not world.has(world.spawn(), Health)


def test_tuples_nest(world, Position, Health, Brick):
    entity = world.spawn((Position(1, 2), (Health(3), ())), Brick())
    assert world.query(Position, Health, Brick)[entity] == (Position(1, 2), Health(3), Brick())


def test_spawn_copies_the_value(world, Health):
    health = Health(1)
    entity = world.spawn(health)
    health.value = 2
    assert world.get(entity, Health).value == 1


def test_a_reference_can_be_given_to_another_entity(world, Health):
    reference = world.get(world.spawn(Health(7)), Health)
    copies = [world.spawn(reference) for _ in range(20)]
    reference.value = 0
    assert {world.get(entity, Health).value for entity in copies} == {7}


def test_insert_adds_and_replaces(world, Position, Health):
    entity = world.spawn(Health(1))
    world.insert(entity, Health(2), Position(3, 4))
    assert world.query(Health, Position).single() == (Health(2), Position(3, 4))


def test_remove_passes_over_what_is_absent(world, Position, Health, Brick):
    entity = world.spawn(Health(1), Position())
    world.remove(entity, (Brick, Position))
    assert [world.has(entity, kind) for kind in (Position, Health, Brick)] == [False, True, False]


def test_try_get_gives_none_where_get_raises(world, Position, Health):
    entity = world.spawn(Health(1))
    assert (world.try_get(entity, Health), world.try_get(entity, Position)) == (Health(1), None)
    world.despawn(entity)
    assert world.try_get(entity, Health) is None


def test_a_subclass_is_a_type_of_its_own(world, Health):
    class Shield(Health): ...

    entity = world.spawn(Shield(5))
    assert (world.has(entity, Health), world.get(entity, Shield).value) == (False, 5)


def test_numpy_ids_are_accepted(world, Health, Brick):
    (entity,) = world.spawn_batch(1, Health(3))
    assert type(entity) is np.int64
    world.insert(entity, Brick())
    assert world.get(entity, Health) == world.query(Health)[entity] == Health(3)
    world.remove(entity, Brick)
    assert not world.has(entity, Brick)
    world.despawn(entity)
    assert not world.is_alive(entity)


@pytest.mark.parametrize("number", [0, -1, 2, 2**31, 2**32, 2**32 + 1, 2**63 - 1, 2**64 + 1])
def test_a_number_that_was_never_issued_is_not_alive(world, number):
    world.spawn(Name())
    assert not world.is_alive(number)
    with pytest.raises(DeadEntityError):
        world.get(number, Name)


def test_two_worlds_share_nothing(Health):
    class Score(Resource):
        value: int = 0

    first, second, health, score = World(), World(), Health(1), Score()
    for world in (first, second):
        entity = world.spawn(health)
        world.insert_resource(score)
    before = second.checksum()
    first.get(entity, Health).value = 2
    first.resource(Score).value = 3
    first.spawn(Health())
    assert second.checksum() == before


def test_any_number_of_component_types_works(world, storage):
    namespace = {"__annotations__": {"value": int}}
    kinds = [type(Component)(f"C{n}", (Component,), namespace, storage=storage) for n in range(300)]
    entity = world.spawn(*[kind(number) for number, kind in enumerate(kinds)])
    world.remove(entity, kinds[0])
    assert [each.value for each in world.query(*kinds[1:]).single()] == list(range(1, 300))


def test_every_mix_of_eight_markers_makes_256_tables_or_one_when_sparse(world, storage):
    class Bullet(Component): ...

    markers = [type(Component)(f"M{n}", (Component,), {}, storage=storage) for n in range(8)]
    for number in range(10_000):
        world.spawn(Bullet(), *[kind() for bit, kind in enumerate(markers) if number >> bit & 1])
    tables = [len(ids) for ids, _ in world.query(Entity, Bullet).columns()]
    assert (len(tables), sum(tables)) == (256 if storage == "table" else 1, 10_000)
