"""Ticks have 32 bits. These tests move the world's tick to just before they are renumbered."""

import pytest

from covey import (
    Added,
    Changed,
    Entity,
    Local,
    Mut,
    Query,
    Res,
    Resource,
    Update,
    World,
    is_changed,
)

LAST_TICK = 2**31 - 1


class Score(Resource):
    value: int = 0


@pytest.fixture(params=range(4, 9))
def near_the_end(request, world):
    """Each offset puts the renumbering at another system."""
    world._tick = LAST_TICK - request.param
    yield
    assert world._tick < 1000


def test_a_reader_sees_each_change_once(app, world, near_the_end, Health):
    seen = []

    def write(healths: Query[Mut[Health]]):
        healths[ids[len(seen)]].value = 1

    def watch(changed: Query[Entity, Changed[Health]]):
        seen.append(list(changed))

    ids = world.spawn_batch(8, Health()).tolist()
    app.add_systems(Update, write, watch)
    for _ in ids:
        app.update(0)
    assert seen == [ids] + [[entity] for entity in ids[1:]]


def test_a_world_system_never_sees_its_own_writes(app, world, near_the_end, Health):
    seen = []

    def rewrite(world: World):
        seen.append(len(world.query(Health, where=Changed[Health])))
        world.query(Health).single().value = 1

    world.spawn(Health())
    app.add_systems(Update, rewrite)
    for _ in range(12):
        app.update(0)
    assert seen == [1] + [0] * 11


def test_a_skipped_reader_loses_nothing(app, world, near_the_end, Health):
    seen, awake = [], True

    def watch(changed: Query[Entity, Changed[Health]], added: Query[Entity, Added[Health]]):
        seen.append((list(changed), list(added)))

    hurt, _ = world.spawn_batch(2, Health())
    app.add_systems(Update, watch, run_if=lambda: awake).update(0)
    awake = False
    world.get(hurt, Health).value = 1
    new = world.spawn(Health())
    for _ in range(10):
        app.update(0)
    awake = True
    app.update(0)
    assert seen[1] == ([hurt, new], [new])


def test_resources_and_locals_do_not_seem_changed(app, near_the_end):
    seen = []

    def watch(score: Res[Score], own: Local[Score]):
        seen.append((is_changed(score), is_changed(own)))

    app.insert_resource(Score()).add_systems(Update, watch)
    for _ in range(12):
        app.update(0)
    assert seen == [(True, True)] + [(False, False)] * 11
