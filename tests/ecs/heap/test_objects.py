"""Native objects are copied whole, and are freed once and at the right time."""

from concurrent.futures import ThreadPoolExecutor
from ctypes import c_int32
from random import Random

import pytest

from covey.ecs.heap._runtime import immortal_text

from .calling import (
    LAYOUT,
    append,
    call,
    count_of,
    elements,
    free_owned,
    leaks,
    member,
    new_heap,
    new_text,
    read_text,
    release,
    retain,
    set_member,
    words,
)

OWNED = LAYOUT["OWNED"]


def attributes(address, count):
    return words(address + LAYOUT["Object"], count)


def instance_of(*parts):
    """It takes over a reference to each part."""
    address = call("new_instance", len(parts), 2 ** len(parts) - 1)
    attributes(address, len(parts))[:] = parts
    return address


def list_of(*parts):
    address = call("new_list", 1, 1, 0)
    for part in parts:
        append(address, part)
    return address


def some_tree(random, depth):
    """Text, None, or a kind of object with its rows. A row has a number and another tree."""
    if depth == 0 or random.random() < 0.2:
        return random.choice([None, "immortal", "", "counted \U0001f426"])
    kind = random.choice(["instance", "list", "dict", "set"])
    count = 1 if kind == "instance" else random.choice([0, 1, 2, 4])
    return kind, [(number + 1, some_tree(random, depth - 1)) for number in range(count)]


def build(tree):
    if tree is None or isinstance(tree, str):
        return 0 if tree is None else immortal_text(tree) if tree == "immortal" else new_text(tree)
    kind, rows = tree
    sizes = {"instance": [], "set": [8]}.get(kind, [0])
    address = call(f"new_{kind}", 2, 0b10, *sizes)
    for number, part in rows:
        if kind == "instance":
            attributes(address, 2)[:] = number, build(part)
        elif kind == "list":
            append(address, number, build(part))
        elif kind == "dict":
            words(call("add_entry", address, number), 2)[1] = build(part)
        else:
            elements(address, 2)[2 * number : 2 * number + 2] = number, build(part)
    return address


def check(address, tree, count):
    """Returns the addresses of the objects that are not immortal."""
    if tree is None or tree == "immortal":
        assert address == (immortal_text(tree) if tree else 0)
        return set()
    assert count_of(address) == count
    if isinstance(tree, str):
        assert read_text(address) == tree
        return {address}
    kind, rows = tree
    held = attributes(address, 2) if kind == "instance" else elements(address, 2)
    found = [row for row in zip(held[::2], held[1::2], strict=True) if row[0]]
    assert [number for number, _ in found] == [number for number, _ in rows]
    pairs = zip(found, rows, strict=True)
    return {address}.union(*(check(part, subtree, count) for (_, part), (_, subtree) in pairs))


def copy_a_tree(seed):
    tree = "list", [(1, some_tree(Random(seed), 4))]
    original = build(tree)
    copy = call("owned_copy", original)
    assert check(original, tree, 1).isdisjoint(check(copy, tree, OWNED))
    release(original)
    second = call("owned_copy", copy)
    free_owned(copy)
    check(second, tree, OWNED)
    free_owned(second)


def test_an_owned_copy_is_equal_and_shares_only_immortal_text():
    for seed in range(200):
        copy_a_tree(seed)


def test_trees_and_their_copies_are_freed_whole():
    assert not leaks(lambda: [copy_a_tree(seed) for seed in range(30)])


def test_a_copy_keeps_the_limit_of_a_deque_and_the_hash_of_a_text():
    original = list_of(new_text("key"))
    set_member(original, "List.limit", 7)
    call("text_hash", elements(original)[0])
    copy = call("owned_copy", original)
    assert (member(copy, "List.limit"), member(elements(copy)[0], "Text.hash")) == (7, hash("key"))
    release(original)
    free_owned(copy)


def test_a_part_that_is_held_twice_is_copied_twice():
    part = list_of()
    original = instance_of(part, retain(part))
    copy = call("owned_copy", original)
    assert len({part, *attributes(copy, 2)}) == 3
    release(original)
    free_owned(copy)


def test_a_copy_that_runs_out_of_memory_leaves_nothing_and_harms_nothing():
    before, huge, after = new_text("before"), new_text(""), new_text("after")
    set_member(huge, "Text.length", 2**60)
    original = list_of(before, instance_of(list_of(), huge, list_of()), after)
    assert call("owned_copy", original) == 0
    assert not leaks(lambda: [call("owned_copy", original) for _ in range(30)])
    assert [(count_of(each), read_text(each)) for each in (before, after)] == [
        (1, "before"),
        (1, "after"),
    ]
    release(original)


def test_a_new_instance_is_all_zero():
    release(instance_of(*[immortal_text("x")] * 5))
    address = call("new_instance", 5, 0)
    assert (count_of(address), attributes(address, 5)[:]) == (1, [0] * 5)
    assert c_int32.from_address(address + LAYOUT["Head.form"]).value == LAYOUT["INSTANCE"]
    release(address)


def test_only_the_words_that_are_marked_are_references():
    part, last = new_text("part"), LAYOUT["MOST_REFERENCE_WORDS"] - 1
    address = call("new_instance", last + 3, 1 << last | 1)
    attributes(address, last + 3)[:] = [retain(retain(part))] * (last + 3)
    release(address)
    assert count_of(part) == 1
    release(part)


def test_a_dying_object_spares_the_parts_that_others_hold():
    counted, immortal = new_text("counted"), immortal_text("immortal")
    owned = call("owned_copy", counted)
    release(list_of(retain(counted), owned, immortal, 0, retain(counted)))
    assert [count_of(each) for each in (counted, owned, immortal)] == [1, OWNED, LAYOUT["IMMORTAL"]]
    release(counted)
    free_owned(owned)


def test_a_long_chain_is_freed_without_recursion():
    end = new_text("end")
    chain = retain(end)
    for _ in range(200_000):
        chain = instance_of(chain)
    release(chain)
    assert count_of(end) == 1
    release(end)


def bury_some(heap, count):
    original = list_of(new_text("buried"))
    copies = [call("owned_copy", original) for _ in range(count)]
    release(original)
    for address in [0, *copies, immortal_text("immortal")]:
        call("bury", heap, address)
    return copies


def check_buried(copies):
    for address in copies:
        assert count_of(address) < 0 and count_of(address) != LAYOUT["IMMORTAL"]
        assert read_text(elements(address)[0]) == "buried"


def test_what_is_buried_lasts_until_the_run_ends():
    heap = new_heap()

    def run():
        check_buried(bury_some(heap, 30))
        call("end_run", heap)

    assert not leaks(run)
    assert count_of(immortal_text("immortal")) == LAYOUT["IMMORTAL"]


def test_what_threads_bury_lasts_until_the_whole_run_ends():
    whole = new_heap()

    def share(count):
        return bury_some(whole, count)

    copies = bury_some(whole, 3)
    with ThreadPoolExecutor(4) as pool:
        copies += [address for each in pool.map(share, [0, 1, 2, 9] * 100) for address in each]
    check_buried(copies)
    listed, address = [], whole[0]
    while address and len(listed) <= len(copies):
        listed.append(address)
        address = ~count_of(address)
    assert sorted(listed) == sorted(copies)
    call("end_run", whole)


def abandon_a_graph(heap, witness, random):
    """Its instances hold each other, directly and through lists, and each holds the witness."""
    nodes = [instance_of(retain(witness), 0, list_of()) for _ in range(random.randint(1, 12))]
    for node in nodes:
        assert call("watch_for_cycles", heap, node)
        held = attributes(node, 3)
        held[1] = retain(random.choice(nodes)) if random.random() < 0.6 else 0
        for other in random.choices(nodes, k=random.randrange(3)):
            append(held[2], retain(other))
    for node in nodes:
        release(node)


@pytest.mark.parametrize("ending", ["free_cycles", "end_run"])
def test_cycles_are_freed_when_a_run_ends(ending):
    heap, witness = new_heap(), new_text("witness")

    def run():
        random, left = Random(ending), 0
        for _ in range(50):
            abandon_a_graph(heap, witness, random)
            left += count_of(witness) - 1
            call(ending, heap)
            assert count_of(witness) == 1
        assert left > 0

    assert not leaks(run)
    release(witness)


def test_a_cycle_may_refer_to_what_was_buried():
    heap, witness = new_heap(), new_text("witness")
    node = instance_of(0, retain(witness), *bury_some(heap, 1))
    attributes(node, 1)[0] = node
    assert call("watch_for_cycles", heap, node)
    call("end_run", heap)
    assert count_of(witness) == 1
    release(witness)
