"""The library's step, made a function of the components and of the last step's impulses alone.

Its spatial index finds pairs in an order that depends on the past, and the solver's result depends
on that order. So a stand-in takes the index's place during the step, and sorts the pairs. Each
contact then gets its starting impulses from `earlier`, whatever the library remembers.
"""

import cython
from cython import address, cast, double, p_void, pointer, sizeof
from cython.cimports.covey.physics.core.chipmunk import (
    ARBITER_NORMAL,
    Arbiter,
    Body,
    Bounds,
    ContactPoint,
    Index,
    OnPair,
    Vec,
)
from cython.cimports.covey.physics.core.layout import (
    BUCKETS,
    CHARACTER,
    DYNAMIC,
    STATIC,
    Contact,
    Engine,
    Hull,
    Key,
    Node,
    Pair,
    Piece,
    Solved,
    Touch,
)
from cython.cimports.libc.math import sqrt
from cython.cimports.libc.stdint import int32_t, uint32_t
from cython.cimports.libc.stdlib import qsort
from cython.cimports.libc.string import memset

if not cython.compiled:
    from .geometry import along, dot, gap_between, meet, minus, vec
    from .nodes import (
        can_meet,
        extend,
        free_the_dead,
        hold_still,
        hull_of,
        item_at,
        make_room,
        note_found,
    )

# An overlap up to this deep is a touch, and not a body that is inside something.
SHALLOW = cython.declare(double, 2)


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
def compare_pairs(
    one: pointer[cython.const[cython.void]], other: pointer[cython.const[cython.void]]
) -> cython.int:
    a: pointer[Key] = cast(pointer[Key], one)
    b: pointer[Key] = cast(pointer[Key], other)
    return is_before(b, a) - is_before(a, b)


@cython.cfunc
@cython.exceptval(check=False)
def note_pair(one: p_void, other: p_void, hint: uint32_t, data: p_void) -> uint32_t:
    engine: pointer[Engine] = cast(pointer[Engine], data)
    a: pointer[Piece] = cast(pointer[Piece], engine.library.shape_data(one))
    b: pointer[Piece] = cast(pointer[Piece], engine.library.shape_data(other))
    if not meet(a.bounds, b.bounds) or not can_meet(a, b):
        return hint
    if a.node == b.node or a.node.is_absent or b.node.is_absent:
        return hint
    if not (a.node.kind == DYNAMIC or b.node.kind == DYNAMIC or a.interest or b.interest):
        return hint
    if a.node.kind == STATIC or (b.node.kind != STATIC and b.entity < a.entity):
        a, b = b, a
    pair: pointer[Pair] = cast(pointer[Pair], extend(engine, address(engine.pairs), sizeof(Pair)))
    if pair:
        pair.key, pair.first, pair.second = Key(a.entity, b.entity, a.part, b.part), a, b
        engine.bucket_ends[a.entity & (BUCKETS - 1)] += 1
    return hint


@cython.cfunc
@cython.exceptval(check=False)
def sort_pairs(engine: pointer[Engine]) -> pointer[Pair]:
    """A counting sort, which leaves only the few pairs of one body out of order."""
    count: cython.Py_ssize_t = engine.pairs.count
    if not count or not make_room(engine, address(engine.sorted_pairs), count, sizeof(Pair)):
        return cython.NULL
    found: pointer[Pair] = cast(pointer[Pair], engine.pairs.items)
    pairs: pointer[Pair] = cast(pointer[Pair], engine.sorted_pairs.items)
    ends: pointer[int32_t] = engine.bucket_ends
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
    return pairs


@cython.cfunc
@cython.exceptval(check=False)
def collide_in_order(stand_in: pointer[Index], collide: OnPair, space: p_void) -> cython.void:
    engine: pointer[Engine] = cast(pointer[Engine], stand_in)
    engine.pairs.count = engine.solved.count = engine.touches.count = 0
    if engine.is_idle:
        return
    memset(engine.bucket_ends, 0, sizeof(engine.bucket_ends))
    engine.moving.methods.find_pairs(engine.moving, note_pair, engine)
    engine.is_index_stale = False
    pairs: pointer[Pair] = sort_pairs(engine)
    for at in range(engine.pairs.count if pairs else 0):
        engine.pair = pairs + at
        collide(engine.pair.first.shape, engine.pair.second.shape, 0, space)


@cython.cfunc
@cython.exceptval(check=False)
def skip_placing(stand_in: pointer[Index], place: p_void, data: p_void) -> cython.void:
    pass  # `move_node` has placed the shapes.


@cython.cfunc
@cython.exceptval(check=False)
def is_seam(engine: pointer[Engine], arbiter: pointer[Arbiter], normal: Vec) -> cython.bint:
    """Whether other static pieces cover this one at every point of the contact."""
    mover: pointer[Piece] = engine.pair.first
    piece: pointer[Piece] = engine.pair.second
    point: Vec = vec(0, 0)
    probe: Hull = Hull(address(point), 1, 0)
    for at in range(arbiter.count):
        touched: pointer[ContactPoint] = arbiter.points + at
        arm: Vec = touched.first if arbiter.first_shape == piece.shape else touched.second
        point = along(along(piece.node.body.centre, arm, 1), normal, -0.05)
        around: Bounds = Bounds(point.x - 0.01, point.y - 0.01, point.x + 0.01, point.y + 0.01)
        engine.found.count = 0
        engine.fixed.methods.find_within(engine.fixed, engine, around, note_found, engine)
        for each in range(engine.found.count):
            other: pointer[Piece] = cast(pointer[Piece], item_at(address(engine.found), each))
            if other == piece or other.is_sensor or other.is_one_way > piece.is_one_way:
                continue
            distance: double = gap_between(address(probe), vec(0, 0), hull_of(other)).distance
            if distance < 0.005 and can_meet(mover, other):
                break
        else:
            return False
    return True


@cython.cfunc
@cython.exceptval(check=False)
def holds_up(
    engine: pointer[Engine], platform: pointer[Piece], rider: pointer[Piece], up: Vec, depth: double
) -> cython.bint:
    """Whether a one-way platform stops this piece. `up` is the normal that points to the piece."""
    if rider.node.role == CHARACTER:
        return rider.node.ground == platform.entity
    approach: double = dot(minus(platform.node.body.velocity, rider.node.body.velocity), up)
    return up.y >= 0.5 and depth <= SHALLOW + approach * engine.delta


@cython.cfunc
@cython.exceptval(check=False)
def before_solving(arbiter: pointer[Arbiter], space: p_void, data: p_void) -> cython.void:
    engine: pointer[Engine] = cast(pointer[Engine], data)
    key: pointer[Key] = address(engine.pair.key)
    a: pointer[Piece] = engine.pair.first
    b: pointer[Piece] = engine.pair.second
    while engine.earlier < engine.earlier_end and is_before(address(engine.earlier.key), key):
        engine.earlier += 1
    earlier: pointer[Contact] = engine.earlier
    if earlier == engine.earlier_end or is_before(key, address(earlier.key)):
        earlier = cython.NULL
    normal: Vec = along(vec(0, 0), arbiter.normal, 1 if arbiter.first_shape == a.shape else -1)
    middle: Vec = vec(0, 0)
    depth: double = 0
    for at in range(arbiter.count):
        point: pointer[ContactPoint] = arbiter.points + at
        first: Vec = along(arbiter.first.centre, point.first, 1)
        second: Vec = along(arbiter.second.centre, point.second, 1)
        depth = max(depth, dot(minus(first, second), arbiter.normal))
        middle = along(middle, along(first, second, 1), 0.5 / arbiter.count)
        point.normal_impulse = point.tangent_impulse = 0
        for which in range(2 if earlier else 0):
            if earlier.features[which] == point.features:
                point.normal_impulse = earlier.normal_impulse[which]
                point.tangent_impulse = earlier.tangent_impulse[which]
                break
    arbiter.state, arbiter.is_solved = ARBITER_NORMAL, False
    if not (a.is_sensor or b.is_sensor):
        is_dynamic: cython.bint = a.node.kind == DYNAMIC or b.node.kind == DYNAMIC
        if b.node.kind == STATIC and depth <= SHALLOW and is_seam(engine, arbiter, normal):
            return
        depth *= not earlier  # What it has been holding, a platform goes on holding.
        if a.is_one_way and not holds_up(engine, a, b, normal, depth):
            return
        if b.is_one_way and not holds_up(engine, b, a, vec(-normal.x, -normal.y), depth):
            return
        # A character has no mass to give way with, so it would pin down what it stands on.
        arbiter.is_solved = is_dynamic and a.node.ground != b.entity and b.node.ground != a.entity
    if arbiter.is_solved:
        if b.node.kind == STATIC:
            hold_still(b.node.body)
        arbiter.friction = sqrt(a.friction * b.friction)
        arbiter.restitution = max(a.restitution, b.restitution)
        solved = cast(pointer[Solved], extend(engine, address(engine.solved), sizeof(Solved)))
        if solved:
            solved.key, solved.arbiter = key[0], arbiter
    if a.interest or b.interest:
        if b.interest > a.interest or (b.interest == a.interest and b.entity < a.entity):
            a, b, normal = b, a, vec(-normal.x, -normal.y)
        touch = cast(pointer[Touch], extend(engine, address(engine.touches), sizeof(Touch)))
        if touch:
            touch.first, touch.second, touch.point, touch.normal = a, b, middle, normal
            touch.arbiter = arbiter if arbiter.is_solved else cython.NULL


@cython.cfunc
@cython.exceptval(check=False)
def accelerate_all(
    clock: pointer[Body], gravity: Vec, damping: double, delta: double
) -> cython.void:
    """The library calls this for the only body that it knows, once it has worked out bounces."""
    engine: pointer[Engine] = cast(pointer[Engine], clock.data)
    for at in range(engine.falling.count):
        node: pointer[Node] = cast(pointer[Node], item_at(address(engine.falling), at))
        body: pointer[Body] = node.body
        velocity: Vec = along(body.velocity, engine.gravity, node.gravity_scale * delta)
        velocity = along(velocity, body.force, body.inverse_mass * delta)
        body.velocity = along(vec(0, 0), velocity, 1 / (1 + node.damping * delta))
        body.spin += body.torque * body.inverse_moment * delta
        body.spin /= 1 + node.angular_damping * delta
    engine.falling.count = 0


@cython.cfunc
@cython.exceptval(check=False)
def run_solver(engine: pointer[Engine]) -> cython.void:
    engine.space.last_delta = engine.delta
    engine.space.moving = address(engine.stand_in)
    engine.library.step(engine.space, engine.delta)
    engine.space.moving = engine.moving
    free_the_dead(engine)


@cython.cfunc
@cython.exceptval(check=False)
def remember_contacts(engine: pointer[Engine], contacts: pointer[Contact]) -> cython.void:
    for at in range(engine.solved.count):
        solved: pointer[Solved] = cast(pointer[Solved], engine.solved.items) + at
        contacts[at].key = solved.key
        for which in range(2):
            point: pointer[ContactPoint] = solved.arbiter.points
            point += min(which, solved.arbiter.count - 1)
            contacts[at].features[which] = point.features
            contacts[at].normal_impulse[which] = point.normal_impulse
            contacts[at].tangent_impulse[which] = point.tangent_impulse
