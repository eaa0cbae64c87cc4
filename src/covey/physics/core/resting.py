"""What a step remembers of its contacts. Those of sleepers stay apart, and cost nothing a step."""

import cython
from cython import address, cast, pointer, sizeof
from cython.cimports.covey.physics.core.layout import (
    Contact,
    Engine,
    Key,
    List,
    Node,
    RestingContact,
    Solved,
    Touch,
)
from cython.cimports.libc.stdlib import qsort
from cython.cimports.libc.string import memset

if not cython.compiled:
    from .contacts import contact_of
    from .lists import Constant, node_of, push_item
    from .pairs import compare_pairs, is_before


@cython.cfunc
@cython.exceptval(check=False)
def resting_contact(resting: pointer[List], key: pointer[Key]) -> pointer[Contact]:
    rows: pointer[RestingContact] = cast(pointer[RestingContact], resting.items)
    low: cython.Py_ssize_t = 0
    high: cython.Py_ssize_t = resting.count
    while low < high:
        middle: cython.Py_ssize_t = (low + high) // 2
        if is_before(address(rows[middle].contact.key), key):
            low = middle + 1
        elif is_before(key, address(rows[middle].contact.key)):
            high = middle
        else:
            return address(rows[middle].contact)
    return cython.NULL


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def compare_resting(one: Constant, other: Constant) -> cython.int:
    order: cython.int = compare_pairs(one, other)
    a: pointer[RestingContact] = cast(pointer[RestingContact], one)
    b: pointer[RestingContact] = cast(pointer[RestingContact], other)
    for which in range(2):
        order = order or (a.bodies[which] > b.bodies[which]) - (a.bodies[which] < b.bodies[which])
    return order


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def is_resting(a: pointer[Node], b: pointer[Node], is_reported: cython.bint) -> cython.bint:
    """A reported pair with a piece in the moving tree is found again in each step."""
    if not (a and b and (a.is_asleep or b.is_asleep)):
        return False
    return not (is_reported and (a.is_in_moving_index or b.is_in_moving_index))


@cython.cfunc
@cython.exceptval(check=False)
def remember_contacts(engine: pointer[Engine]) -> cython.void:
    """Fill `contacts`, and `new_resting` for the bodies that have just fallen asleep."""
    engine.contacts.count = engine.new_resting.count = 0
    row = cython.declare(RestingContact)
    for at in range(engine.solved.count):
        solved: pointer[Solved] = cast(pointer[Solved], engine.solved.items) + at
        row.contact = contact_of(solved)
        if is_resting(solved.first, solved.second, False):
            row.bodies[0], row.bodies[1] = solved.first.entity, solved.second.entity
            push_item(engine, address(engine.new_resting), address(row), sizeof(RestingContact))
        else:
            push_item(engine, address(engine.contacts), address(row.contact), sizeof(Contact))
    memset(address(row), 0, sizeof(RestingContact))
    for at in range(engine.touches.count):
        touch: pointer[Touch] = cast(pointer[Touch], engine.touches.items) + at
        if is_resting(touch.first.node, touch.second.node, True):
            row.contact.key = Key(touch.first.entity, touch.second.entity, -1, -1)
            row.bodies[0], row.bodies[1] = touch.first.node.entity, touch.second.node.entity
            push_item(engine, address(engine.new_resting), address(row), sizeof(RestingContact))


@cython.cfunc
@cython.exceptval(check=False)
def renew_resting(engine: pointer[Engine]) -> cython.bint:
    """Fill `resting` with the new rows and those that still hold. False if it is as it was.

    The reported pairs that no longer hold go into `woken_pairs`.
    """
    engine.woken_pairs.count = 0
    count: cython.Py_ssize_t = engine.new_resting.count
    if not (count or engine.is_resting_stale):
        return False
    engine.is_resting_stale, engine.resting.count = False, 0
    new: pointer[RestingContact] = cast(pointer[RestingContact], engine.new_resting.items)
    if count:
        qsort(new, count, sizeof(RestingContact), compare_resting)
    merged: cython.Py_ssize_t = 0
    for at in range(engine.earlier_resting.count):
        row = cast(pointer[RestingContact], engine.earlier_resting.items) + at
        a: pointer[Node] = node_of(engine, row.bodies[0])
        if is_resting(a, node_of(engine, row.bodies[1]), row.contact.key.first_part < 0):
            while merged < count and compare_resting(new + merged, row) < 0:
                push_item(engine, address(engine.resting), new + merged, sizeof(RestingContact))
                merged += 1
            push_item(engine, address(engine.resting), row, sizeof(RestingContact))
        elif row.contact.key.first_part < 0:
            push_item(engine, address(engine.woken_pairs), address(row.contact.key), sizeof(Key))
    for at in range(merged, count):
        push_item(engine, address(engine.resting), new + at, sizeof(RestingContact))
    return count > 0 or engine.resting.count != engine.earlier_resting.count
