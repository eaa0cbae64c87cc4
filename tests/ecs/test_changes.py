import pytest

from covey import (
    Added,
    Changed,
    Commands,
    Component,
    Entity,
    Mut,
    Name,
    Or,
    Query,
    Removed,
    ResMut,
    Timer,
    Update,
    World,
    field,
    is_added,
    is_changed,
)


@pytest.fixture
def watch(mode, Log, Health):
    """A system that logs each entity whose Health changed, and its negative if that is new."""

    @mode
    def watch(
        log: ResMut[Log],
        changed: Query[Entity, Changed[Health]],
        added: Query[Entity, Added[Health]],
    ):
        for entity in changed:
            log.add(entity)
        for entity in added:
            log.add(-entity)

    return watch


def test_a_new_component_is_changed_and_added_once(app, world, frame, watch, Health):
    early = world.spawn(Health())
    app.add_systems(Update, watch)
    assert (frame(), frame()) == ([early, -early], [])
    late = world.spawn()
    world.insert(late, Health())
    assert (frame(), frame()) == ([late, -late], [])


def test_inserting_over_a_component_is_changed_and_not_added(app, world, frame, watch, Health):
    entity = world.spawn(Health())
    app.add_systems(Update, watch).update(0)
    world.insert(entity, Health(), Name())
    assert frame() == [entity]


def test_moving_a_row_neither_makes_nor_loses_a_change(app, world, frame, watch, Health):
    first, second, third, last = world.spawn_batch(4, Health())
    app.add_systems(Update, watch).update(0)
    world.get(second, Health).value = world.get(last, Health).value = 1
    world.despawn(first)
    world.insert(second, Name())
    world.insert(third, Name())
    assert sorted(frame()) == [second, last]


def test_added_never_yields_the_dead(app, world, frame, watch, Health):
    app.add_systems(Update, watch).update(0)
    world.despawn(world.spawn(Health()))
    world.spawn()
    assert frame() == []


def test_twelve_changes_among_ten_thousand_yield_those_twelve(app, world, frame, watch, Health):
    ids = world.spawn_batch(10_000, Health())
    app.add_systems(Update, watch).update(0)
    chosen = ids[[0, 1, 255, 256, 257, 511, 512, 4000, 7777, 9983, 9984, 9999]].tolist()
    for entity in chosen:
        world.get(entity, Health).value = 1
    assert frame() == chosen


def test_a_write_stamps_even_an_equal_value_and_mut_alone_does_not(
    app, world, frame, mode, watch, Health
):
    @mode
    def top_up(healths: Query[Mut[Health]]):
        for health in healths:
            if health.value == 100:
                health.value = 100

    full, _ = world.spawn(Health(100)), world.spawn(Health(5))
    app.add_systems(Update, top_up, watch).update(0)
    assert [frame() for _ in range(3)] == [[full]] * 3


def test_a_system_does_not_see_its_own_writes(app, world, frame, mode, Log, Health):
    @mode
    def clamp(log: ResMut[Log], healths: Query[Mut[Health], Changed[Health]]):
        for health in healths:
            log.add(health.value)
            health.value = 100

    entity = world.spawn(Health(200))
    app.add_systems(Update, clamp)
    assert (frame(), frame()) == ([200], [])
    world.get(entity, Health).value = 300
    assert (frame(), frame()) == ([300], [])


def test_a_world_system_does_not_see_its_own_writes(app, world, frame, Log, Health):
    def clamp(world: World):
        for health in world.query(Health, where=Changed[Health]):
            world.resource(Log).add(health.value)
            health.value = 100

    entity = world.spawn(Health(200))
    app.add_systems(Update, clamp)
    assert (frame(), frame()) == ([200], [])
    world.get(entity, Health).value = 300
    assert (frame(), frame()) == ([300], [])


def test_a_system_skipped_for_120_frames_sees_every_change(app, world, frame, watch, Health):
    awake = True
    ids = world.spawn_batch(200, Health()).tolist()
    app.add_systems(Update, watch, run_if=lambda: awake).update(0)
    awake = False
    for entity in ids[:120]:
        world.get(entity, Health).value = 1
        app.update(1 / 60)
    awake = True
    assert frame() == ids[:120]


def test_or_joins_changes_of_two_types(app, world, frame, mode, Log, Health, Position):
    @mode
    def watch(log: ResMut[Log], either: Query[Entity, Or[Changed[Health], Added[Position]]]):
        for entity in either:
            log.add(entity)

    hurt, placed, moved = world.spawn(Health()), world.spawn(), world.spawn(Health(), Position())
    app.add_systems(Update, watch).update(0)
    world.get(hurt, Health).value = 1
    world.insert(placed, Position())
    world.get(moved, Position).x = 1
    assert sorted(frame()) == [hurt, placed]


def test_is_changed_and_is_added_ask_about_one_component(app, world, frame, mode, Log, Health):
    @mode
    def ask(log: ResMut[Log], healths: Query[Health]):
        for health in healths:
            log.add(int(is_changed(health)) + 2 * int(is_added(health)))

    _, hurt = world.spawn_batch(2, Health())
    app.add_systems(Update, ask)
    assert frame() == [3, 3]
    world.get(hurt, Health).value = 1
    world.spawn(Health())
    assert (frame(), frame()) == ([0, 1, 3], [0, 0, 0])


def test_a_plain_value_has_no_stamps():
    with pytest.raises(TypeError, match="no change stamps"):
        is_changed(Name())


def test_fields_stamp_when_written_but_objects_not_when_changed_in_place(world, storage):
    class Hero(Component, storage=storage):
        items: list = field(default_factory=list)
        rest: Timer = Timer(1.0)

    hero = world.get(world.spawn(Hero()), Hero)
    changed = world.query(Entity, where=Changed[Hero])
    counts = []
    for change in (
        lambda: None,
        lambda: hero.items.append(1),
        lambda: setattr(hero, "items", []),
        lambda: hero.rest.fraction,
        lambda: hero.rest.tick(0.1),
    ):
        change()
        counts.append(len(list(changed)))
    assert counts == [1, 0, 1, 0, 1]


def test_a_reader_added_later_makes_earlier_writers_stamp(app, world, frame, mode, watch, Health):
    @mode
    def bleed(healths: Query[Mut[Health]]):
        for health in healths:
            health.value -= 1

    entity = world.spawn(Health())
    app.add_systems(Update, bleed).update(0)
    app.add_systems(Update, watch)
    assert (frame(), frame()) == ([entity, -entity], [entity])


def test_removed_yields_each_loss_once(app, world, frame, mode, Log, Health):
    @mode
    def mourn(log: ResMut[Log], removed: Removed[Health]):
        for entity in removed:
            log.add(entity)

    cured, dead, replaced = world.spawn_batch(3, Health())
    app.add_systems(Update, mourn).update(0)
    world.remove(cured, Health)
    world.remove(cured, Health)
    world.despawn(dead)
    world.despawn(world.spawn(Name()))
    world.insert(replaced, Health())
    assert (frame(), frame()) == ([cured, dead], [])


def test_removed_offers_len_and_in_and_can_be_read_twice(app, world, Health):
    seen = []

    def kill(commands: Commands):
        commands.despawn(dead)

    def mourn(removed: Removed[Health]):
        seen.append((len(removed), dead in removed, other in removed, [*removed, *removed]))

    dead, other = world.spawn(Health()), world.spawn(Health())
    app.add_systems(Update, kill).add_systems(Update, mourn, after=kill).update(0)
    assert seen == [(1, True, False, [dead, dead])]


def test_running_out_of_ticks_cannot_be_observed(app, world, frame, watch, Health):
    ids = world.spawn_batch(300, Health()).tolist()
    app.add_systems(Update, watch).update(0)
    world._tick = 2**31 - 3
    for entity in ids[252:260]:
        world.get(entity, Health).value = 1
        assert frame() == [entity]
    assert world._tick < 1000
