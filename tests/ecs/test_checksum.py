import math
import os
import subprocess
import sys

import numpy as np
import pytest

from covey import Array, Changed, Component, Entity, Name, Resource, World, field


class Box(Component):
    content: object = None


class Score(Resource):
    value: int = 0
    history: Array[np.int32] = field(default_factory=lambda: np.zeros(2, np.int32))


class Pet:
    def __init__(self, name):
        self.name = name


def checksum_of(*components):
    world = World()
    world.spawn(components)
    return world.checksum()


def test_it_is_hex():
    assert bytes.fromhex(World().checksum())


def test_every_kind_of_change_shows(world, Health, Brick):
    entity = world.spawn(Health())
    seen = {world.checksum()}
    changes = [
        lambda: setattr(world.get(entity, Health), "value", 1),
        lambda: world.insert(entity, Brick()),
        lambda: world.remove(entity, Health),
        lambda: world.spawn(),
        lambda: world.despawn(entity),
        lambda: world.insert_resource(Score()),
        lambda: setattr(world.resource(Score), "value", 1),
        lambda: world.resource(Score).history.fill(1),
    ]
    for change in changes:
        change()
        seen.add(world.checksum())
    assert len(seen) == len(changes) + 1


def test_it_matters_which_entity_has_which_value(Health):
    first, second = World(), World()
    for value in (1, 2):
        first.spawn(Health(value))
        second.spawn(Health(3 - value))
    assert first.checksum() != second.checksum()


def test_the_order_of_tables_and_rows_does_not_matter(Position, Health):
    first, second = World(), World()
    ids = [first.spawn(Position(n, 0), Health(n), Name(str(n)) if n % 2 else ()) for n in range(9)]
    second.spawn_batch(9)
    for n in reversed(range(9)):
        second.insert(ids[n], Name(str(n)), Health(n))
        second.insert(ids[n], Position(n, 0))
        second.remove(ids[n], () if n % 2 else Name)
    assert first.checksum() == second.checksum()


def test_the_storage_does_not_matter():
    class Dense(Component, name="Heat"):
        value: int = 3

    class Sparse(Component, name="Heat", storage="sparse"):
        value: int = 3

    assert checksum_of(Dense()) == checksum_of(Sparse())


def test_queries_and_change_tracking_do_not_matter(world, Health, Brick):
    world.spawn(Health())
    before = world.checksum()
    list(world.query(Entity, Brick | None, where=Changed[Health]))
    assert world.checksum() == before


def test_a_transient_field_does_not_matter():
    class Sprite(Component):
        cached: int = field(transient=True)

    assert checksum_of(Sprite(1)) == checksum_of(Sprite(2))


def test_all_nans_are_one_and_the_zeros_are_two(Position):
    assert checksum_of(Position(math.nan)) == checksum_of(Position(-math.nan))
    assert checksum_of(Position(0.0)) != checksum_of(Position(-0.0))


@pytest.mark.parametrize(
    "make",
    [str, float, lambda n: [[n]], lambda n: {"a": n}, lambda n: {n}, Pet, np.ones, Score],
)
def test_objects_count_by_their_contents(make):
    assert checksum_of(Box(make(1))) == checksum_of(Box(make(1))) != checksum_of(Box(make(2)))


def test_an_object_may_contain_itself():
    loop = []
    loop.append(loop)
    assert checksum_of(Box(loop)) != checksum_of(Box([[]]))


PROGRAM = """
from covey import Component, Name, World
class Tags(Component):
    names: set[str]
    thing: object
world = World()
world.spawn(Tags(set("abcdefgh"), object()), Name("a"))
world.spawn(Tags(set(), {frozenset("xyz"): print}))
print(world.checksum())
"""


def test_the_hash_seed_does_not_matter():
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", PROGRAM], env={**os.environ, "PYTHONHASHSEED": seed}
        )
        for seed in ("1", "2")
    }
    assert len(outputs) == 1


def test_sharing_and_short_cuts_give_the_checksum_that_recordings_have():
    world, shared = World(), ("é", 7, Entity(3), (True, -1.5), {"a": [2**70]})
    for content in (shared, shared, "1", "1", 1, True, 1.0, (), None):
        world.spawn(Box(content))
    assert world.checksum() == "63ef30b9d06eae47d7ac073db971cedd"
