"""The forms of a query, and what it offers, as systems use them."""

import pytest

from covey import (
    Component,
    DeadEntityError,
    Entity,
    Mut,
    Name,
    Or,
    Query,
    QueryError,
    ResMut,
    Update,
    With,
    Without,
)


def test_breakouts_queries_have_the_right_sizes(
    app, world, frame, mode, storage, Log, Position, Velocity, Brick
):
    class Size(Component, storage=storage): ...

    class PlayerControlled(Component, storage=storage): ...

    @mode
    def count(
        log: ResMut[Log],
        moving: Query[tuple[Position, Velocity]],
        sized: Query[tuple[Position, Size]],
        still: Query[tuple[Position, Size], Without[Velocity]],
        bricks: Query[Brick],
        players: Query[PlayerControlled],
    ):
        log.add(len(moving))
        log.add(len(sized))
        log.add(len(still))
        log.add(len(bricks))
        log.add(len(players))
        pairs = 0
        for _first, _second in sized.pairs():
            pairs += 1
        log.add(pairs)

    world.spawn(Position(), Size(), PlayerControlled())
    world.spawn(Position(), Size(), Velocity())
    world.spawn_batch(40, Position(), Size(), Brick())
    app.add_systems(Update, count)
    assert frame() == [1, 42, 41, 40, 1, 861]
    world.spawn_batch(958, Position(), Size())
    assert frame()[-1] == 499_500


def test_a_loop_writes_every_match_and_picks_up_new_tables(
    app, world, mode, Position, Velocity, Brick
):
    @mode
    def move(bodies: Query[tuple[Mut[Position], Velocity]]):
        for position, velocity in bodies:
            position.x += velocity.x

    app.add_systems(Update, move).update(0)
    entities = [world.spawn(Position(), Velocity(1, 0)), world.spawn(Position())]
    app.update(0)
    entities.append(world.spawn(Position(), Velocity(5, 0), Brick(), Name()))
    app.update(0)
    assert [world.get(entity, Position).x for entity in entities] == [2, 0, 5]


def test_optional_terms_are_none_where_absent(app, world, frame, mode, Log, Position, Health):
    @mode
    def visit(log: ResMut[Log], rows: Query[tuple[Entity, Position | None, Mut[Health] | None]]):
        for entity, position, health in rows:
            if position is None:
                log.add(entity)
            if health is not None:
                health.value += 1

    bare, living = world.spawn(), world.spawn(Health(1))
    world.spawn(Position())
    world.spawn(Position(), Health(10))
    app.add_systems(Update, visit)
    assert sorted(frame()) == [bare, living]
    assert sorted(health.value for health in world.query(Health)) == [2, 11]


def test_filters_pick_their_entities(app, world, frame, mode, Log, Position, Velocity, Brick):
    @mode
    def pick(
        log: ResMut[Log],
        both: Query[Entity, With[Position, Velocity]],
        neither: Query[Entity, Without[Position, Velocity]],
        mixed: Query[Entity, With[Position], Without[Brick]],
        either: Query[Entity, Or[With[Brick], tuple[With[Position], Without[Velocity]]]],
    ):
        for entity in both:
            log.add(100 + entity)
        for entity in neither:
            log.add(200 + entity)
        for entity in mixed:
            log.add(300 + entity)
        for entity in either:
            log.add(400 + entity)

    empty, still = world.spawn(), world.spawn(Position())
    moving, brick = world.spawn(Position(), Velocity()), world.spawn(Position(), Brick())
    app.add_systems(Update, pick)
    expected = [100 + moving, 200 + empty, 300 + still, 300 + moving, 400 + still, 400 + brick]
    assert sorted(frame()) == expected


def test_a_query_with_only_without_yields_only_the_living(app, world, frame, mode, Log, Brick):
    @mode
    def others(log: ResMut[Log], entities: Query[Entity, Without[Brick]]):
        for entity in entities:
            log.add(entity)

    dead, living, _ = world.spawn(), world.spawn(), world.spawn(Brick())
    world.despawn(dead)
    app.add_systems(Update, others)
    assert frame() == [living]


def test_lookups_by_entity(app, world, frame, mode, Log, Health, Brick):
    @mode
    def look(log: ResMut[Log], everyone: Query[Entity], mortal: Query[Health, Without[Brick]]):
        for entity in everyone:
            health = mortal.get(entity)
            if entity in mortal:
                log.add(mortal[entity].value)
            if health is None:
                log.add(-entity)

    world.spawn(Health(7))
    brick, empty = world.spawn(Health(8), Brick()), world.spawn()
    app.add_systems(Update, look)
    assert sorted(frame()) == [-empty, -brick, 7]


def test_indexing_raises_for_an_entity_that_does_not_match_or_is_dead(app, world, mode, Health):
    class Target(Component):
        entity: Entity

    @mode
    def attack(targets: Query[Target], healths: Query[Mut[Health]]):
        healths[targets.single().entity].value -= 1

    victim = world.spawn()
    world.spawn(Target(victim))
    app.add_systems(Update, attack)
    with pytest.raises(QueryError, match=r"attack.*does not match Query\[Mut\[Health\]\].*get\("):
        app.update(0)
    world.despawn(victim)
    with pytest.raises(DeadEntityError, match=r"attack.*not alive"):
        app.update(0)


def test_single_needs_exactly_one(app, world, frame, mode, Log, Health):
    @mode
    def one(log: ResMut[Log], healths: Query[Health]):
        log.add(healths.single().value)

    app.add_systems(Update, one)
    with pytest.raises(QueryError, match=r"Query\[Health\] has 0.*try_single"):
        frame()
    world.spawn(Health(5))
    assert frame() == [5]
    world.spawn(Health(6), Name())
    with pytest.raises(QueryError, match=r"has 2.*filter"):
        frame()


def test_try_single_is_none_unless_there_is_exactly_one(app, world, frame, mode, Log, Health):
    @mode
    def one(log: ResMut[Log], healths: Query[Health]):
        health = healths.try_single()
        if health is not None:
            log.add(health.value)

    app.add_systems(Update, one)
    seen = []
    for _ in range(3):
        seen.append(frame())
        world.spawn(Health(5))
    assert seen == [[], [5], []]


def test_pairs_gives_each_two_once_across_tables(app, world, frame, mode, Log, Health, Brick):
    @mode
    def meet(log: ResMut[Log], healths: Query[Health, Without[Brick]]):
        for first, second in healths.pairs():
            log.add(first.value + second.value)

    for bit in range(7):
        world.spawn(Health(1 << bit), Name() if bit % 2 else (), Brick() if bit == 2 else ())
    app.add_systems(Update, meet)
    bits = [0, 1, 3, 4, 5, 6]
    assert sorted(frame()) == sorted((1 << a) + (1 << b) for a in bits for b in bits if a < b)


def test_nested_loops_over_one_query_have_their_own_cursors(app, world, frame, mode, Log, Health):
    @mode
    def nest(log: ResMut[Log], healths: Query[Health]):
        for outer in healths:
            for inner in healths:
                log.add(10 * outer.value + inner.value)

    world.spawn(Health(1))
    world.spawn(Health(2), Name())
    app.add_systems(Update, nest)
    assert sorted(frame()) == [11, 12, 21, 22]


def test_two_queries_of_one_system_may_overlap(app, world, frame, mode, Log, Health):
    @mode
    def both(log: ResMut[Log], written: Query[tuple[Entity, Mut[Health]]], read: Query[Health]):
        for entity, health in written:
            same = read[entity]
            health.value += 1
            log.add(same.value)

    world.spawn(Health(1))
    app.add_systems(Update, both)
    assert frame() == [2]


def test_tuples_nest_in_the_data(app, world, frame, mode, Log, Position, Health):
    @mode
    def unpack(log: ResMut[Log], rows: Query[tuple[Entity, tuple[Position, Health]]]):
        for entity, (position, health) in rows:
            log.add(entity + int(position.x) + health.value)

    entity = world.spawn(Position(10, 0), Health(100))
    app.add_systems(Update, unpack)
    assert frame() == [entity + 110]
