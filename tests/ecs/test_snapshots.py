"""Going back to a snapshot, in a world by itself."""

import copy
import gc
import signal
import threading

import numpy as np
import pytest

from covey import (
    AccessError,
    Added,
    Changed,
    ChildOf,
    Commands,
    Component,
    CoveyError,
    Entity,
    Event,
    EventReader,
    Local,
    Name,
    OnAdd,
    OnRemove,
    Query,
    Removed,
    ResMut,
    World,
    batch,
    external,
    field,
)
from covey.ecs.epochs import Rewindable


class Ping(Event):
    number: int = 0


class Letter(Event):
    words: list


@pytest.fixture
def Bag(storage):
    class Bag(Component, storage=storage):
        items: object = field(default_factory=list)

    return Bag


def test_entities_and_components_come_back_any_number_of_times(world, Health, Position):
    kept, doomed = world.spawn(Health(1), Position(1, 2)), world.spawn(Health(2))
    saved, checksum = world.snapshot(), world.checksum()
    for _ in range(3):
        world.get(kept, Health).value = 9
        world.remove(kept, Position)
        world.despawn(doomed)
        late = world.spawn_batch(1000, Position())
        world.restore(saved)
        assert list(world.query(Entity, Health)) == [(kept, Health(1)), (doomed, Health(2))]
        assert list(world.query(Position)) == [Position(1, 2)]
        assert not any(map(world.is_alive, late))
        assert (len(world), world.checksum()) == (2, checksum)


def test_it_goes_forward_too(world, Health, Brick):
    empty = world.snapshot()
    ids = world.spawn_batch(600, batch(Health, value=np.arange(600)), Brick())
    full = world.snapshot()
    world.restore(empty)
    assert len(world) == len(world.query(Health)) == 0
    world.spawn(Brick())
    world.restore(full)
    assert list(world.query(Entity, Health)) == [(e, Health(n)) for n, e in enumerate(ids)]


def test_the_same_ids_are_issued_again(world):
    for entity in world.spawn_batch(10)[[7, 2, 4]]:
        world.despawn(entity)
    saved = world.snapshot()
    first = [world.spawn() for _ in range(6)]
    world.despawn(first[0])
    world.restore(saved)
    assert [world.spawn() for _ in range(6)] == first


def test_snapshots_share_their_ids_only_while_those_are_the_same(world, Health):
    def fail(commands: Commands):
        commands.spawn()
        raise ValueError

    entity, spare = world.spawn(Health(0)), world.spawn()
    world.despawn(spare)
    saved = [world.snapshot()]
    world.get(entity, Health).value = 1
    saved.append(world.snapshot())
    with pytest.raises(ValueError):  # It takes an id and gives it back, and no row moves.
        world.run_system(fail)
    saved.append(world.snapshot())
    assert saved[0]._index is saved[1]._index
    for number, value, generation in [(2, 1, 2), (1, 1, 1), (0, 0, 1), (2, 1, 2)]:
        for _ in range(2):
            world.restore(saved[number])
            assert list(world.query(Entity, Health)) == [(entity, Health(value))]
        assert world.spawn() == generation << 32 | spare


def test_tables_of_a_discarded_future_leave_no_mark_on_the_order(world):
    class A(Component): ...

    class B(Component): ...

    saved = world.snapshot()
    world.spawn(Name("a"), A())
    world.spawn(Name("b"), B())
    names = world.query(Name)
    assert list(map(str, names)) == ["a", "b"]
    world.restore(saved)
    world.spawn(Name("b"), B())
    world.spawn(Name("a"), A())
    assert list(map(str, names)) == ["b", "a"]


def test_the_order_of_spawning_goes_back_even_if_it_was_not_kept_then(world):
    def in_order():
        every = world.query(Entity)
        return sorted(every, key=every._birth_of)

    first, second = world.spawn(), world.spawn()
    early = world.snapshot()
    world._keep_births()
    world.despawn(first)
    third = world.spawn()
    late = world.snapshot()
    for saved, expected in [(early, [first, second]), (late, [second, third])]:
        world.restore(saved)
        newest = world.spawn()
        assert in_order() == [*expected, newest]


def test_the_hierarchy_comes_back_with_siblings_in_order(world):
    flat = world.snapshot()
    parent, other, *children = (world.spawn() for _ in range(5))
    for child in reversed(children):
        world.insert(child, ChildOf(parent))
    saved = world.snapshot()
    world.insert(children[1], ChildOf(other))
    world.despawn(parent)
    world.restore(saved)
    assert (world.children(parent), world.children(other)) == (children[::-1], [])
    world.despawn(parent)
    assert len(world) == 1
    world.restore(flat)
    assert world.children(world.spawn()) == []


@pytest.mark.parametrize("renumbered", ["never", "after the snapshot", "before it"])
def test_unread_changes_are_unread_again(world, Health, mode, Log, renumbered):
    @mode
    def watch(
        changed: Query[Entity, Changed[Health]],
        added: Query[Entity, Added[Health]],
        removed: Removed[Health],
        log: ResMut[Log],
    ):
        for entity in changed:
            log.add(entity)
        for entity in added:
            log.add(-entity)
        for entity in removed:
            log.add(1000 + entity)

    def seen():
        log = world.resource(Log)
        log.count = 0
        world.run_system(watch)
        return log.values[: log.count].tolist()

    world._tick = 1 if renumbered == "never" else 2**31 - 3
    hurt, healed, quiet = world.spawn_batch(3, Health()).tolist()
    for _ in range(5 if renumbered == "before it" else 1):
        seen()
    world.get(hurt, Health).value = 1
    new = world.spawn(Health())
    world.remove(healed, Health)
    saved = world.snapshot()
    for _ in range(2):
        assert sorted(seen()) == [-new, hurt, new, 1000 + healed]
        assert [seen() for _ in range(5)] == [[]] * 5
        world.get(quiet, Health).value = 1
        assert world._tick < 1000
        world.restore(saved)


def test_a_reader_that_is_newer_than_the_snapshot_begins_again(world, Health):
    def watch(added: Query[Entity, Added[Health]], pings: EventReader[Ping], runs: Local[list]):
        runs.append(None)
        return list(added), len(list(pings)), len(runs)

    entity = world.spawn(Health())
    world.send(Ping())
    saved = world.snapshot()
    for _ in range(2):
        assert world.run_system(watch) == ([entity], 1, 1)
        assert world.run_system(watch) == ([], 0, 2)
        world.restore(saved)


def test_events_and_their_readers_go_back(world):
    def read(letters: EventReader[Letter]):
        return [letter.words for letter in letters]

    world.send(Letter(["read"]))
    world.run_system(read)
    world.send(Letter(["unread"]))
    saved = world.snapshot()
    for _ in range(2):
        world.send(Letter(["late"]))
        world.restore(saved)
        (words,) = world.run_system(read)
        assert words == ["unread"]
        words.clear()


def test_a_restore_ends_a_loop_over_events(world):
    def rewind(world: World, pings: EventReader[Ping]):
        count = 0
        for _ in pings:
            world.restore(saved)
            count += 1
        return count

    saved = world.snapshot()
    world.send(Ping())
    world.send(Ping())
    assert world.run_system(rewind) == 1


def test_objects_are_copied_deeply_and_stay_shared(world, Bag):
    shared = [[1]]
    first, second = world.spawn(Bag([])), world.spawn(Bag([]))
    world.get(first, Bag).items, world.get(second, Bag).items = shared, {"also": shared}
    saved = world.snapshot()
    for _ in range(2):
        world.get(first, Bag).items[0].append(2)
        world.restore(saved)
        assert world.get(first, Bag).items == [[1]]
        assert world.get(first, Bag).items is world.get(second, Bag).items["also"]


def test_a_value_that_holds_itself_is_copied(world, Bag):
    inner = Bag([])
    inner.items.append(inner)
    entity = world.spawn(Bag(inner))
    world.restore(world.snapshot())
    twin = world.get(entity, Bag).items
    assert twin is not inner and twin.items[0] is twin


def test_what_cannot_be_copied_is_named(world, Bag):
    world.spawn(Bag())
    world.spawn(Bag(threading.Lock()))
    with pytest.raises(AccessError, match=r"Bag.items of Entity\(2\).*lock.*@external"):
        world.snapshot()


def test_an_external_object_is_left_alone(world, Bag):
    @external
    class Line:
        lock, sent = threading.Lock(), 0

    line = Line()
    entity = world.spawn(Bag([line]))
    saved = world.snapshot()
    line.sent = 1
    world.restore(saved)
    assert world.get(entity, Bag).items[0] is line and line.sent == 1


def test_a_copy_that_fails_in_restore_changes_nothing(world, Bag):
    class Brittle:
        copies = 0

        def __deepcopy__(self, memo):
            Brittle.copies += 1
            assert Brittle.copies == 1
            return Brittle()

    world.get(world.spawn(Bag([])), Bag).items = Brittle()
    saved = world.snapshot()
    world.spawn()
    with pytest.raises(AccessError, match="cannot copy"):
        world.restore(saved)
    assert (len(world), world.epoch) == (2, 0)


def test_references_raise_afterwards_except_those_that_the_world_holds(world, Health, Bag):
    entity = world.spawn(Health(1))
    health = world.get(entity, Health)
    world.insert(entity, Bag([world.get(entity, Health), world.query(Health)]))
    world.restore(world.snapshot())
    held, query = world.get(entity, Bag).items
    with pytest.raises(CoveyError, match="restore"):
        health.value = 2
    held.value = 3
    assert copy.deepcopy(query.single()) == Health(3)


def test_a_view_of_a_column_outlives_a_restore(world):
    class Mass(Component):
        value: float = 1.0

    saved = world.snapshot()
    world.spawn_batch(100_000, Mass())
    view = next(iter(world.query(Mass).columns())).value
    world.restore(saved)
    ids = world.spawn_batch(300_000, Mass(2.0))
    gc.collect()
    assert view.sum() == 100_000 and world.get(ids[0], Mass).value == 2


def test_no_observer_fires_and_the_epoch_rises(world, Health):
    heard, old = [], world.spawn(Health())
    saved = world.snapshot()
    world.despawn(old)
    world.spawn(Health())
    world.observe(OnAdd[Health], heard.append)
    world.observe(OnRemove[Health], heard.append)
    world.restore(saved)
    world.restore(saved)
    assert (heard, world.epoch) == ([], 2)
    world.despawn(old)
    assert heard == [OnRemove(old)]


def test_observers_of_an_entity_come_and_go_with_it(world):
    heard, old = [], world.spawn()
    world.observe(Ping, lambda ping: heard.append("old"), entity=old)
    saved = world.snapshot()
    new = world.spawn()
    world.observe(Ping, lambda ping: heard.append("new"), entity=new)
    world.despawn(old)
    world.restore(saved)
    assert world.spawn() == new
    world.trigger(Ping(), old)
    world.trigger(Ping(), new)
    assert heard == ["old"]


def test_commands_that_waited_wait_again_with_their_own_objects(world, Bag):
    def queue(world: World, commands: Commands):
        return commands.spawn(Bag([1])), world.snapshot()

    def rewind(world: World):
        world.restore(saved)

    entity, saved = world.run_system(queue)
    for _ in range(2):
        world.get(entity, Bag).items.append(2)
        world.run_system(rewind)
        assert not world.is_alive(entity)
        world.run_system(queue)
        assert world.get(entity, Bag).items == [1]


def test_commands_after_one_that_restores_are_dropped(world, Health):
    def rewind(commands: Commands):
        commands.run(lambda world: world.restore(saved))
        commands.spawn(Health())

    saved = world.snapshot()
    world.run_system(rewind)
    assert len(world) == 0 and world.spawn() == 1


def test_it_is_refused_where_it_would_do_harm(world, Health):
    saved = world.snapshot()
    world.spawn(Health())
    with pytest.raises(AccessError, match="loop"):
        for _ in world.query(Health):
            world.restore(saved)
    world.observe(Ping, lambda ping: world.restore(saved))
    with pytest.raises(AccessError, match="An observer cannot restore"):
        world.trigger(Ping())
    with pytest.raises(AccessError, match="another world"):
        world.restore(World().snapshot())
    with pytest.raises(TypeError, match="what snapshot"):
        world.restore("saved")
    assert (len(world), world.epoch) == (1, 0)


def test_a_finaliser_sees_a_whole_world(world, Bag):
    class Mourner:
        def __del__(self):
            counts.append(len(list(world.query(Name))))

    counts = []
    world.spawn(Name())
    saved = world.snapshot()
    world.spawn(Bag(Mourner()))
    world.insert_resource(Mourner())
    world.restore(saved)
    assert counts == [1, 1]


def test_ctrl_c_waits_until_the_world_is_whole(world):
    class Impatient(Rewindable):
        def rewind(self, captured):
            signal.raise_signal(signal.SIGINT)
            steps.append("went on")

    steps, saved = [], world.snapshot()
    world.add_extension(Impatient())
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            world.restore(saved)
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    finally:
        signal.signal(signal.SIGINT, before)
    assert steps == ["went on"] and gc.isenabled()
