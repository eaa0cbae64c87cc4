"""Queries outside a system."""

import pytest

from covey import (
    AccessError,
    Changed,
    Component,
    Entity,
    Mut,
    Name,
    Query,
    QueryError,
    Resource,
    Update,
    With,
    Without,
)


class Point(Component):
    x: float = 0.0


class Score(Resource): ...


class Team(Component, frozen=True): ...


def test_one_term_yields_bare_items_and_several_yield_tuples(world, Health):
    entity = world.spawn(Health(1))
    assert isinstance(world.query(Health), Query)
    assert list(world.query(Health)) == [Health(1)]
    assert list(world.query(Entity, Health)) == [(entity, Health(1))]


def test_all_terms_are_writable(world, Position, Health):
    world.spawn(Position(), Health())
    for position, health in world.query(Position, Health | None):
        position.x, health.value = 1, 2
    assert world.query(Position, Health).single() == (Position(1, 0), Health(2))


def test_where_takes_one_filter_or_a_tuple(world, Health, Brick):
    plain, brick = world.spawn(Health()), world.spawn(Health(), Brick())
    assert list(world.query(Entity, where=With[Brick])) == [brick]
    assert list(world.query(Entity, where=(With[Health], Without[Brick]))) == [plain]


def test_contradictory_filters_match_nothing(world, Health):
    world.spawn(Health())
    assert list(world.query(Health, where=Without[Health])) == []


def test_a_kept_query_sees_later_entities_and_tables(world, Health):
    query = world.query(Health)
    assert not query
    entity = world.spawn(Health(), Name())
    assert entity in query
    assert len(query) == 1


def test_none_and_the_dead_are_in_no_query(world):
    dead = world.spawn()
    world.despawn(dead)
    query = world.query(Entity)
    assert [(each in query, query.get(each)) for each in (None, dead)] == [(False, None)] * 2


def test_a_kept_query_yields_the_changes_since_its_last_loop(world, Health):
    first, second = world.spawn(Health()), world.spawn(Health())
    changed = world.query(Entity, where=Changed[Health])
    assert (list(changed), list(changed)) == ([first, second], [])
    world.get(second, Health).value = 1
    assert list(changed) == [second]


@pytest.mark.parametrize("change", ["spawn", "spawn_batch", "insert", "remove", "despawn"])
@pytest.mark.parametrize("loop", [iter, Query.pairs])
def test_a_structural_change_during_a_loop_raises(world, Health, Brick, change, loop):
    entity, _ = world.spawn_batch(2, Health())
    arguments = {
        "spawn": [Health()],
        "spawn_batch": [3, Health()],
        "insert": [entity, Health(1), Brick()],
        "remove": [entity, Health],
        "despawn": [entity],
    }
    before = world.checksum()
    with pytest.raises(AccessError, match=r"during a loop.*Commands.*list\(query\)"):
        for _ in loop(world.query(Health)):
            getattr(world, change)(*arguments[change])
    assert world.checksum() == before


def test_replacing_a_component_during_a_loop_is_allowed(world, Health):
    world.spawn_batch(3, Health(1))
    for entity in world.query(Entity):
        world.insert(entity, Health(2))
    assert list(world.query(Health)) == [Health(2)] * 3


def test_a_loop_that_was_left_early_no_longer_holds_the_world(world, Health):
    world.spawn_batch(3, Health())
    for _ in world.query(Health):
        break
    assert any(health.value for health in world.query(Health))
    for entity in list(world.query(Entity)):
        world.despawn(entity)
    assert len(world) == 0


@pytest.mark.parametrize(
    ("annotation", "message"),
    [
        (Query, "needs to know what to fetch"),
        (Query[int], "class int, which is no component"),
        (Query[Score], r"Res\[Score\]"),
        (Query[Point, Name], r"Query\[tuple\[..., Name\]\].*With\[Name\]"),
        (Query[With[Point]], "is a filter, and not data"),
        (Query[Point, With], "With needs arguments"),
        (Query[Point, Without[int]], "no component"),
        (Query[Mut[Entity]], "no component"),
        (Query[Mut[Team]], "Team is frozen"),
    ],
)
def test_a_malformed_query_is_explained_when_its_system_is_added(app, annotation, message):
    def faulty(query: annotation): ...

    with pytest.raises(QueryError, match=f"faulty.*{message}"):
        app.add_systems(Update, faulty)


def test_a_query_needs_a_term(world):
    with pytest.raises(QueryError, match=r"query\(Entity\)"):
        world.query()


def test_a_query_cannot_be_made_by_hand():
    with pytest.raises(TypeError, match=r"world\.query"):
        Query()
