"""The pieces whose bounds meet, in an order that depends on their entities alone.

The library's trees find them in an order that depends on the past, and the solver's result depends
on the order.
"""

import cython
from cython import address, cast, p_void, pointer, sizeof
from cython.cimports.covey.physics.core.layout import BUCKETS, STATIC, Engine, Key, Pair, Piece
from cython.cimports.libc.stdint import int32_t, uint32_t
from cython.cimports.libc.stdlib import qsort
from cython.cimports.libc.string import memset

if not cython.compiled:
    from .geometry import meet
    from .lists import Constant, append, make_room, push_item
    from .nodes import are_solid, can_meet, is_awake


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def is_before(a: pointer[Key], b: pointer[Key]) -> cython.bint:
    if a.first != b.first:
        apart: cython.int = (a.first & (BUCKETS - 1)) - (b.first & (BUCKETS - 1))
        return apart < 0 if apart else a.first < b.first
    if a.second != b.second:
        return a.second < b.second
    if a.first_part != b.first_part:
        return a.first_part < b.first_part
    return a.second_part < b.second_part


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def compare_pairs(one: Constant, other: Constant) -> cython.int:
    a: pointer[Key] = cast(pointer[Key], one)
    b: pointer[Key] = cast(pointer[Key], other)
    return is_before(b, a) - is_before(a, b)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def pair_of(a: pointer[Piece], b: pointer[Piece]) -> Pair:
    """A static piece comes second."""
    if a.node.kind == STATIC or (b.node.kind != STATIC and b.source < a.source):
        a, b = b, a
    return Pair(Key(a.source, b.source, a.part, b.part), a, b)


@cython.cfunc
@cython.exceptval(check=False)
def note_pair(one: p_void, other: p_void, hint: uint32_t, data: p_void) -> uint32_t:
    engine: pointer[Engine] = cast(pointer[Engine], data)
    a: pointer[Piece] = cast(pointer[Piece], engine.library.shape_data(one))
    b: pointer[Piece] = cast(pointer[Piece], engine.library.shape_data(other))
    if not meet(a.bounds, b.bounds) or not can_meet(a, b) or a.node.is_absent or b.node.is_absent:
        return hint
    if is_awake(a.node) or is_awake(b.node):
        if (a.node.is_asleep or b.node.is_asleep) and are_solid(a, b):
            append(engine, address(engine.waking), a.node if a.node.is_asleep else b.node)
    elif not (a.interest or b.interest):
        return hint
    pair: Pair = pair_of(a, b)
    push_item(engine, address(engine.pairs), address(pair), sizeof(Pair))
    return hint


@cython.cfunc
@cython.exceptval(check=False)
def find_pairs(engine: pointer[Engine]) -> cython.void:
    """Fill `pairs`. The sleepers that an awake body has come near go into `waking`."""
    engine.pairs.count = 0
    engine.moving.methods.find_pairs(engine.moving, note_pair, engine)
    engine.is_index_stale = False


@cython.cfunc
@cython.exceptval(check=False)
def sort_pairs(engine: pointer[Engine]) -> cython.void:
    """A counting sort, which leaves only the few pairs of one body out of order."""
    count: cython.Py_ssize_t = engine.pairs.count
    engine.sorted_pairs.count = 0
    if not count or not make_room(engine, address(engine.sorted_pairs), count, sizeof(Pair)):
        return
    engine.sorted_pairs.count = count
    found: pointer[Pair] = cast(pointer[Pair], engine.pairs.items)
    pairs: pointer[Pair] = cast(pointer[Pair], engine.sorted_pairs.items)
    ends: pointer[int32_t] = engine.bucket_ends
    memset(ends, 0, sizeof(engine.bucket_ends))
    for at in range(count):
        ends[found[at].key.first & (BUCKETS - 1)] += 1
    start: int32_t = 0
    for bucket in range(BUCKETS):
        ends[bucket], start = start, start + ends[bucket]
    for at in range(count):
        end: pointer[int32_t] = ends + (found[at].key.first & (BUCKETS - 1))
        pairs[end[0]] = found[at]
        end[0] += 1
    start = 0
    for bucket in range(BUCKETS):
        if ends[bucket] - start > 32:
            qsort(pairs + start, ends[bucket] - start, sizeof(Pair), compare_pairs)
        start = ends[bucket]
    for at in range(1, count):
        held: Pair = pairs[at]
        to: cython.Py_ssize_t = at
        while to and is_before(address(held.key), address(pairs[to - 1].key)):
            pairs[to] = pairs[to - 1]
            to -= 1
        pairs[to] = held
