"""Reading changes block by block."""

import random

import pytest

from covey import AccessError, Changed, Component, Entity, Or, Query, QueryError, World, f32


class Heat(Component):
    value: f32 = 0.0


class Tag(Component):
    pass


class Rare(Component, storage="sparse"):
    pass


def changed_blocks(query: Query[tuple[Entity, Heat], Or[Changed[Heat], Changed[Tag]]]):
    return [
        dict(zip(ids.tolist(), heat.value.tolist(), strict=True)) for ids, heat in query.blocks()
    ]


@pytest.mark.parametrize("seed", range(6))
def test_the_blocks_are_those_with_a_changed_row(seed):
    world, pick = World(), random.Random(seed)
    tables = [world.spawn_batch(1300, Heat(), *more).tolist() for more in ((), (Tag(),))]
    assert [list(each) for each in world.run_system(changed_blocks)] == tables
    assert world.run_system(changed_blocks) == []
    expected = set()
    for _ in range(5):
        ids, row = pick.choice(tables), pick.choice([0, 255, 256, 1299, pick.randrange(1300)])
        world.get(ids[row], Heat).value = ids[row]
        expected.update(ids[row // 256 * 256 :][:256])
    found = [pair for block in world.run_system(changed_blocks) for pair in block.items()]
    assert found == [(each, world.get(each, Heat).value) for each in sorted(expected)]


def test_a_sparse_component_has_no_blocks():
    with pytest.raises(QueryError, match=r"blocks\(\) gives the rows of tables, but Rare"):
        World().query(Heat, Rare).blocks()


def test_reading_the_blocks_changes_nothing():
    world = World()
    world.spawn_batch(1000, Heat())
    query = world.query(Heat, where=Changed[Heat])
    assert [sum(map(len, query.blocks())) for _ in range(2)] == [1000, 0]
    with pytest.raises(AccessError, match="only reads"):
        next(world.query(Heat, where=Changed[Heat]).blocks()).value += 1
