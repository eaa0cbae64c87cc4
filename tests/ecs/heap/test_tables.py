"""Native dicts and sets, used as kernels use them, have the entries and the order of CPython's."""

from ctypes import c_int32
from random import Random

import pytest

from covey.ecs.heap._runtime import set_layout

from .calling import add_to_member, call, free_owned, leaks, member, release, set_member, words

STRIDE = 3  # the hash plus 1, the key and the value


def entry_at(table, position):
    return words(member(table, "List.elements") + 8 * STRIDE * position, STRIDE)


def entries(table):
    return [entry_at(table, at) for at in range(member(table, "List.length"))]


def items(table):
    return [(key, value) for first, key, value in entries(table) if first]


def index_of(table):
    return (c_int32 * (member(table, "Table.mask") + 1)).from_address(member(table, "Table.index"))


def look_up(table, key):
    index, first_word = index_of(table), hash(key) + 1
    start = first_word * 0x9E3779B97F4A7C15 >> 32
    for slot in range(start, start + len(index)):
        if index[slot % len(index)] == 0:
            return None
        entry = entry_at(table, index[slot % len(index)] - 1)
        if entry[:2] == [first_word, key]:
            return entry
    raise AssertionError("The index has no free slot, so a kernel would search it for ever.")


def store(table, key, value):
    entry = look_up(table, key)
    if entry is None:
        entry = words(call("add_entry", table, hash(key) + 1), STRIDE)
        assert entry[:] == [hash(key) + 1, 0, 0]
    entry[1:] = key, value


def remove(table, entry):
    entry[:] = [0] * STRIDE
    add_to_member(table, "Table.size", -1)


def pop_last(table):
    position = max(at for at, entry in enumerate(entries(table)) if entry[0])
    remove(table, entry_at(table, position))
    set_member(table, "List.length", position)


def some_keys(random, count):
    """Many of them have equal hashes, or hashes that differ only in their high bits."""
    step = random.choice([1, 1, 64, 2**32, 2**61 - 1])
    reach = min(count, 2**62 // step)
    return [random.randint(-reach, reach) * step + random.randrange(3) for _ in range(count)]


def dict_of(count, capacity=0):
    table = call("new_dict", STRIDE, 0, capacity)
    for key in range(count):
        store(table, key, -key)
    return table


def follow_a_dict(seed):
    random = Random(seed)
    keys = some_keys(random, random.choice([3, 20, 100]))
    table, model = dict_of(0, random.choice([0, 1, 4, 11, 50])), {}
    for value in range(200):
        key, chance = random.choice(keys), random.random()
        if chance < 0.02:
            assert call("grow_dict", table)
        elif chance < 0.6:
            store(table, key, value)
            model[key] = value
        elif chance < 0.85 and key in model:
            remove(table, look_up(table, key))
            del model[key]
        elif chance > 0.9 and model:
            pop_last(table)
            model.popitem()
        assert member(table, "Table.size") == len(model)
    copy = call("owned_copy", table)
    for each in (table, copy):
        assert items(each) == list(model.items())
        assert {key: entry[2] for key in keys if (entry := look_up(each, key))} == model
    release(table)
    free_owned(copy)


def test_a_dict_follows_that_of_python_through_random_changes():
    for seed in range(100):
        follow_a_dict(seed)


def test_a_dict_and_its_copy_are_freed_whole():
    assert not leaks(lambda: [follow_a_dict(seed) for seed in range(20)])


@pytest.mark.parametrize("count", [4, 30])
def test_a_copy_of_a_dict_lacks_the_keys_that_were_popped_from_its_end(count):
    table = dict_of(count, count)
    free_owned(call("owned_copy", table))  # The next copy is likely to get this one's memory.
    pop_last(table)
    copy = call("owned_copy", table)
    assert entry_at(copy, count - 1)[:] == [0] * STRIDE
    assert look_up(copy, count - 1) is None
    release(table)
    free_owned(copy)


def test_a_dict_whose_keys_come_and_go_does_not_grow():
    table = dict_of(10)
    for key in range(10, 3000):
        store(table, key, 0)
        remove(table, look_up(table, key - 10))
    assert member(table, "List.capacity") <= 32
    release(table)


def test_a_new_entry_raises_the_version_of_a_dict():
    table = dict_of(20)
    assert member(table, "List.version") == 20
    release(table)


def test_a_dict_counts_as_all_written_only_once_its_entries_have_moved():
    table = dict_of(20)
    assert member(table, "List.written_to") == 0
    remove(table, look_up(table, 3))
    assert call("grow_dict", table)
    assert (member(table, "List.written_from"), member(table, "List.written_to")) == (0, 2**63 - 1)
    release(table)


def add_to_set(table, key):
    entry_at(table, call("free_slot", table, hash(key) + 1))[:] = hash(key) + 1, key, 0
    add_to_member(table, "Table.size", 1)
    add_to_member(table, "Table.fill", 1)
    if 5 * member(table, "Table.fill") >= 3 * member(table, "Table.mask"):
        assert call("resize_set", table, 4 * member(table, "Table.size"))


def remove_from_set(table, keys):
    """As `difference_update`, which rebuilds a table that has had many keys removed."""
    for slot, entry in enumerate(entries(table)):
        if entry[0] and entry[1] in keys:
            remove(table, entry)
            index_of(table)[slot] = 1
    size = member(table, "Table.size")
    if member(table, "Table.fill") - size > member(table, "Table.mask") // 4:
        assert call("resize_set", table, 4 * size)


def check_set(table, model):
    marks = zip(entries(table), index_of(table), strict=True)
    slots = "".join("o" if entry[0] else "x" if is_removed else "." for entry, is_removed in marks)
    assert slots == set_layout(model)[0]
    assert [key for key, _ in items(table)] == list(model)
    assert member(table, "Table.fill") == len(slots) - slots.count(".")


def follow_a_set(seed):
    random = Random(seed)
    table, model = call("new_set", STRIDE, 0, 8), set()
    for key in dict.fromkeys(some_keys(random, random.choice([2, 4, 20, 150]))):
        add_to_set(table, key)
        model.add(key)
    check_set(table, model)
    unwanted = random.sample(list(model), random.randint(0, len(model)))
    remove_from_set(table, unwanted)
    model.difference_update(unwanted)
    check_set(table, model)
    set_member(table, "Table.finger", seed)
    copy = call("owned_copy", table)
    release(table)
    check_set(copy, model)
    assert (member(copy, "Table.size"), member(copy, "Table.finger")) == (len(model), seed)
    free_owned(copy)


def test_a_set_has_its_keys_in_the_slots_where_python_has_them():
    for seed in range(200):
        follow_a_set(seed)


def test_a_set_and_its_copy_are_freed_whole():
    assert not leaks(lambda: [follow_a_set(seed) for seed in range(20)])


@pytest.mark.parametrize("beyond", [2**43, 2**62, 2**63 - 1])
def test_a_set_that_cannot_grow_stays_as_it_was(beyond):
    table = call("new_set", STRIDE, 0, 8)
    add_to_set(table, 5)
    assert call("resize_set", table, beyond) == 0
    check_set(table, {5})
    release(table)
