"""The library's step, made a function of the components and of the last step's impulses alone.

A stand-in takes the place of its spatial index during the step, and hands it the sorted pairs. Each
contact then gets its starting impulses from `earlier`, whatever the library remembers.
"""

import cython
from cython import address, cast, double, p_void, pointer, sizeof
from cython.cimports.covey.ecs.heap.core.cpython import prefetch
from cython.cimports.covey.physics.core.chipmunk import (
    ARBITER_NORMAL,
    Arbiter,
    Body,
    ContactPoint,
    Index,
    OnPair,
    Vec,
)
from cython.cimports.covey.physics.core.layout import (
    CHARACTER,
    DYNAMIC,
    STATIC,
    Contact,
    Engine,
    Key,
    Node,
    Pair,
    Piece,
    Solved,
    Touch,
)
from cython.cimports.libc.math import sqrt

if not cython.compiled:
    from .geometry import along, dot, minus, scaled, vec
    from .lists import node_at, push_item
    from .nodes import are_solid, free_the_dead, hold_still, is_awake
    from .pairs import is_before
    from .resting import resting_contact
    from .seams import survives_seams

# An overlap up to this deep is a touch, and not a body that is inside something.
SHALLOW = cython.declare(double, 2)
LEAST_UP = cython.declare(double, 0.5)  # Of the normal with which a one-way platform holds a body.


@cython.cfunc
@cython.exceptval(check=False)
def collide_in_order(stand_in: pointer[Index], collide: OnPair, space: p_void) -> cython.void:
    engine: pointer[Engine] = cast(pointer[Engine], stand_in)
    engine.solved.count = engine.touches.count = 0
    for at in range(engine.sorted_pairs.count):
        engine.pair = cast(pointer[Pair], engine.sorted_pairs.items) + at
        if at + 8 < engine.sorted_pairs.count:  # A pile does not fit in the cache.
            prefetch(engine.pair[8].second)
            prefetch(address(engine.pair[8].second.shape))
            prefetch(engine.pair[4].second.node)
            prefetch(engine.pair[4].second.shape)
            prefetch(cast(cython.p_char, engine.pair[4].second.shape) + 64)
        collide(engine.pair.first.shape, engine.pair.second.shape, 0, space)


@cython.cfunc
@cython.exceptval(check=False)
def skip_placing(stand_in: pointer[Index], place: p_void, data: p_void) -> cython.void:
    pass  # `move_node` has placed the shapes.


@cython.cfunc
@cython.exceptval(check=False)
def holds_up(
    engine: pointer[Engine], platform: pointer[Piece], rider: pointer[Piece], up: Vec, depth: double
) -> cython.bint:
    """Whether a one-way platform stops this piece. `up` is the normal that points to the piece."""
    if rider.node.role == CHARACTER:
        return rider.node.ground == platform.entity
    approach: double = dot(minus(platform.node.body.velocity, rider.node.body.velocity), up)
    return up.y >= LEAST_UP and depth <= SHALLOW + approach * engine.delta


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def friction_between(a: pointer[Piece], b: pointer[Piece]) -> double:
    return sqrt(a.friction * b.friction)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def restitution_between(a: pointer[Piece], b: pointer[Piece]) -> double:
    return max(a.restitution, b.restitution)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def earlier_contact(engine: pointer[Engine], key: pointer[Key]) -> pointer[Contact]:
    """Or NULL. The keys must come in their order."""
    while engine.earlier < engine.earlier_end and is_before(address(engine.earlier.key), key):
        engine.earlier += 1
    if engine.earlier == engine.earlier_end or is_before(key, address(engine.earlier.key)):
        return resting_contact(address(engine.earlier_resting), key)
    return engine.earlier


@cython.cfunc
@cython.exceptval(check=False)
def note_touch(
    engine: pointer[Engine],
    a: pointer[Piece],
    b: pointer[Piece],
    point: Vec,
    normal: Vec,
    arbiter: pointer[Arbiter],
) -> cython.void:
    """`normal` points from `a` to `b`."""
    if b.interest > a.interest or (b.interest == a.interest and b.entity < a.entity):
        a, b, normal = b, a, vec(-normal.x, -normal.y)
    if a.entity != b.entity:
        touch: Touch = Touch(a, b, point, normal, arbiter)
        push_item(engine, address(engine.touches), address(touch), sizeof(Touch))


@cython.cfunc
@cython.exceptval(check=False)
def before_solving(arbiter: pointer[Arbiter], space: p_void, data: p_void) -> cython.void:
    engine: pointer[Engine] = cast(pointer[Engine], data)
    key: pointer[Key] = address(engine.pair.key)
    a: pointer[Piece] = engine.pair.first
    b: pointer[Piece] = engine.pair.second
    arbiter.state, arbiter.is_solved = ARBITER_NORMAL, False
    if are_solid(a, b) and not survives_seams(engine, arbiter, a, b):
        return
    earlier: pointer[Contact] = earlier_contact(engine, key)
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
    if are_solid(a, b):
        new_depth: double = 0 if earlier else depth  # What it has held, a platform goes on holding.
        if a.is_one_way and not holds_up(engine, a, b, normal, new_depth):
            return
        if b.is_one_way and not holds_up(engine, b, a, scaled(normal, -1), new_depth):
            return
        # A character has no mass to give way with, so it would pin down what it stands on.
        is_stood_on: cython.bint = a.node.ground == b.entity or b.node.ground == a.entity
        arbiter.is_solved = (is_awake(a.node) or is_awake(b.node)) and not is_stood_on
    if arbiter.is_solved:
        if b.node.kind == STATIC:
            hold_still(b.node.body)
        arbiter.friction = friction_between(a, b)
        arbiter.restitution = restitution_between(a, b)
        a.node.is_supported = b.node.is_supported = True
        if a.node.kind != DYNAMIC or b.node.kind != DYNAMIC:
            mover: pointer[Node] = a.node if a.node.kind == DYNAMIC else b.node
            mover.depth = max(mover.depth, depth)
        solved: Solved = Solved(key[0], a.node, b.node, arbiter)
        push_item(engine, address(engine.solved), address(solved), sizeof(Solved))
    if a.interest or b.interest:
        note_touch(engine, a, b, middle, normal, arbiter if arbiter.is_solved else cython.NULL)


@cython.cfunc
@cython.exceptval(check=False)
def accelerate_all(
    clock: pointer[Body], gravity: Vec, damping: double, delta: double
) -> cython.void:
    """The library calls this for the only body that it knows, once it has worked out bounces."""
    engine: pointer[Engine] = cast(pointer[Engine], clock.data)
    for at in range(engine.stepped.count):
        node: pointer[Node] = node_at(address(engine.stepped), at)
        if not is_awake(node):
            continue
        body: pointer[Body] = node.body
        velocity: Vec = along(body.velocity, engine.gravity, node.gravity_scale * delta)
        velocity = along(velocity, body.force, body.inverse_mass * delta)
        body.velocity = along(vec(0, 0), velocity, 1 / (1 + node.damping * delta))
        body.spin += body.torque * body.inverse_moment * delta
        body.spin /= 1 + node.angular_damping * delta


@cython.cfunc
@cython.exceptval(check=False)
def run_solver(engine: pointer[Engine]) -> cython.void:
    engine.space.last_delta = engine.delta
    engine.space.moving = address(engine.stand_in)
    engine.library.step(engine.space, engine.delta)
    engine.space.moving = engine.moving
    free_the_dead(engine)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def contact_of(solved: pointer[Solved]) -> Contact:
    contact = cython.declare(Contact)
    contact.key = solved.key
    for which in range(2):
        point: pointer[ContactPoint] = solved.arbiter.points + min(which, solved.arbiter.count - 1)
        contact.features[which] = point.features
        contact.normal_impulse[which] = point.normal_impulse
        contact.tangent_impulse[which] = point.tangent_impulse
    return contact
