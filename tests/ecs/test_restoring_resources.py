"""A restore gives resources copies of their objects, as `copy.deepcopy` would."""

import copy
import gc
import signal
import threading
from collections import Counter, deque
from dataclasses import dataclass

import numpy as np
import pytest

from covey import Array, Resource, Vec2, World
from covey.ecs.epochs import Rewindable
from covey.ecs.external import external


class Store(Resource):
    first: object = None
    second: object = None


@dataclass
class Open:
    item: object


@dataclass(slots=True)
class Slotted:
    item: object


@dataclass
class Mixed(Slotted):
    extra: object


@dataclass(frozen=True, slots=True)
class Frozen:
    item: object


class Stack(list):
    pass


@external
class Socket:
    pass


def restored(world, *values):
    world.insert_resource(store := Store(*values))
    world.restore(world.snapshot())
    return store


def nested(item, depth=60):
    return item if depth == 0 else [nested(item, depth - 1)]


@pytest.mark.parametrize(
    ("wrap", "unwrap"),
    [
        (lambda item: [item], lambda value: value[0]),
        (lambda item: (item,), lambda value: value[0]),
        (lambda item: {Vec2(1, 2): item}, lambda value: value[Vec2(1, 2)]),
        (lambda item: Stack([item]), lambda value: value[0]),
        (lambda item: deque([item]), lambda value: value[0]),
        (lambda item: Counter(a=item), lambda value: value["a"]),
        (Open, lambda value: value.item),
        (Slotted, lambda value: value.item),
        (Frozen, lambda value: value.item),
        (lambda item: Mixed(1, item), lambda value: value.extra),
        (lambda item: Mixed(item, 1), lambda value: value.item),
        (nested, lambda value: innermost(value)),
    ],
)
def test_each_restore_gives_a_new_copy_in_which_shared_objects_stay_shared(world, wrap, unwrap):
    shared = {1, "two"}
    world.insert_resource(store := Store(wrap(shared), shared))
    expected, saved = copy.deepcopy(store.first), world.snapshot()
    for _ in range(2):
        store.second.add("later")
        world.restore(saved)
        assert store.first == expected and type(store.first) is type(expected)
        assert unwrap(store.first) is store.second


def innermost(value):
    return innermost(value[0]) if isinstance(value, list) else value


def test_cycles_and_objects_in_sets_come_back(world):
    class Room:
        pass

    room = Room()
    room.exits = {room}
    store = restored(world, room)
    assert store.first is not room and store.first.exits == {store.first}


def test_a_class_decides_how_it_is_copied(world):
    class Counted:
        copies = 0

        def __setstate__(self, state):
            self.copies = state["copies"] + 1

    counted, socket = Counted(), Socket()
    counted.copies = 0
    store = restored(world, [counted], [socket])
    assert store.first[0].copies == 2 and store.second[0] is socket


def test_a_resource_that_another_world_has_taken_stays_with_that_world(world):
    class Field(Resource):
        cells: Array[np.int32]
        names: list
        level: int = 1

    world.insert_resource(field := Field(np.zeros(2, np.int32), ["a"]))
    saved, other = world.snapshot(), World()
    world.remove_resource(Field)
    other.insert_resource(field)
    field.cells[0], field.names[0], field.level = 5, "b", 2
    world.restore(saved)
    ours = world.resource(Field)
    assert (ours.cells.tolist(), ours.names, ours.level) == ([0, 0], ["a"], 1)
    assert (field.cells.tolist(), field.names, field.level) == ([5, 0], ["b"], 2)


def test_another_thread_can_restore(world):
    world.insert_resource(store := Store([1]))
    saved, store.first = world.snapshot(), None
    (thread := threading.Thread(target=world.restore, args=[saved])).start()
    thread.join()
    assert store.first == [1] and gc.isenabled()


def test_a_failure_gives_back_the_collector_and_the_handler_of_ctrl_c(world):
    class Failing(Rewindable):
        def rewind(self, captured):
            raise ZeroDivisionError

    saved, handler = world.snapshot(), signal.getsignal(signal.SIGINT)
    world.add_extension(Failing())
    with pytest.raises(ZeroDivisionError):
        world.restore(saved)
    assert signal.getsignal(signal.SIGINT) is handler and gc.isenabled()
