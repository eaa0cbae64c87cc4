"""Native lists keep their elements as they grow at either end."""

from collections import deque
from random import Random

import pytest

from .calling import add_to_member, append, call, elements, leaks, member, release


def move_front(address, stride, steps):
    add_to_member(address, "List.elements", 8 * stride * steps)
    add_to_member(address, "List.capacity", -steps)
    add_to_member(address, "List.length", -steps)


def prepend(address, *element):
    assert call("grow_front", address)
    move_front(address, len(element), -1)
    elements(address, len(element))[: len(element)] = element


def follow_a_deque(seed):
    random = Random(seed)
    stride = random.choice([0, 1, 1, 2, 5, 40])
    address, model = call("new_list", stride, 0, random.choice([0, 1, 4, 32, 33])), deque()
    weights = [random.random() for _ in range(5)]
    for action in random.choices(["append", "prepend", "pop", "shift", "extend"], weights, k=120):
        element = [random.getrandbits(63) for _ in range(stride)]
        if action == "append":
            append(address, *element)
            model.append(element)
        elif action == "prepend":
            prepend(address, *element)
            model.appendleft(element)
        elif action == "extend":
            more = random.randrange(50)
            assert call("grow_list", address, more)
            assert member(address, "List.capacity") >= len(model) + more
        elif model and action == "pop":
            add_to_member(address, "List.length", -1)
            model.pop()
        elif model:
            move_front(address, stride, 1)
            model.popleft()
        assert len(model) == member(address, "List.length") <= member(address, "List.capacity")
        assert elements(address, stride)[:] == [word for each in model for word in each]
    release(address)


def test_a_list_follows_a_deque_through_random_changes():
    for seed in range(100):
        follow_a_deque(seed)


def test_a_list_that_has_grown_is_freed_whole():
    assert not leaks(lambda: [follow_a_deque(seed) for seed in range(20)])


def test_a_new_list_is_empty_and_has_no_limit():
    address = call("new_list", 2, 0, 3)
    names = ["length", "capacity", "limit", "version", "written_from", "written_to"]
    assert [member(address, f"List.{name}") for name in names] == [0, 3, -1, 0, 2**63 - 1, 0]
    release(address)


@pytest.mark.parametrize("adders", [[append], [prepend], [append, prepend]])
def test_a_growing_list_seldom_moves(adders):
    address, blocks = call("new_list", 1, 0, 0), set()
    for number in range(4000):
        adders[number % len(adders)](address, number)
        end = member(address, "List.elements") + 8 * member(address, "List.capacity")
        blocks.add((member(address, "List.block"), end))
    assert len(blocks) < 40
    release(address)


def test_a_queue_of_steady_length_does_not_grow():
    address = call("new_list", 1, 0, 0)
    for number in range(5000):
        append(address, number)
        move_front(address, 1, number >= 100)
    assert elements(address)[:] == list(range(4900, 5000))
    assert member(address, "List.elements") - member(address, "List.block") < 8 * 300
    assert member(address, "List.capacity") < 300
    release(address)


@pytest.mark.parametrize("count", [2**42, 2**43, 2**61, 2**63 - 1])
def test_a_list_that_cannot_grow_stays_as_it_was(count):
    address = call("new_list", 2, 0, 0)
    append(address, 1, 2)
    assert call("grow_list", address, count) == 0
    assert elements(address, 2)[:] == [1, 2]
    release(address)


@pytest.mark.parametrize("count", [2**43, 2**61, 2**63 - 1, -1, -(2**63)])
def test_nothing_is_made_with_an_impossible_length(count):
    assert call("new_list", 1, 0, count) == 0
    assert call("new_dict", 2, 0, count) == 0
    assert call("new_text", count) == 0
