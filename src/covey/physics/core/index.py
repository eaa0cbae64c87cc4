"""The library's trees of bounds. What is static or asleep is in `fixed`, all else in `moving`."""

import cython
from cython import address, cast, p_void, pointer, sizeof
from cython.cimports.covey.ecs.core.threads import atomic_exchange, atomic_load, yield_thread
from cython.cimports.covey.physics.core.chipmunk import Bounds, Index, Vec, VelocityOf
from cython.cimports.covey.physics.core.layout import Engine, Node, Piece
from cython.cimports.libc.stdint import int64_t, uint32_t, uint64_t
from cython.cimports.libc.stdlib import qsort

if not cython.compiled:
    from .geometry import length_of, meet, scaled
    from .lists import Constant, append, item_at, node_of, push_item


FORESEEN_SPEED = cython.declare(cython.double, 60)
true_velocity = cython.declare(VelocityOf)  # The library's own function.


@cython.cfunc
@cython.exceptval(check=False)
def limited_velocity(shape: p_void) -> Vec:
    """With their whole speed, the bounds in a crowd of fast bodies would each meet hundreds."""
    velocity: Vec = true_velocity(shape)
    return scaled(velocity, FORESEEN_SPEED / max(length_of(velocity), FORESEEN_SPEED))


@cython.cfunc
@cython.exceptval(check=False)
def limit_foresight(engine: pointer[Engine]) -> cython.void:
    global true_velocity
    true_velocity, engine.moving.velocity_of = engine.moving.velocity_of, limited_velocity


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def index_of(engine: pointer[Engine], node: pointer[Node]) -> pointer[Index]:
    return engine.moving if node.is_in_moving_index else engine.fixed


@cython.cfunc
@cython.exceptval(check=False)
def unlist(engine: pointer[Engine], node: pointer[Node]) -> cython.void:
    """Take its pieces out of their tree, until the next `list_pieces`."""
    if node.is_listed:
        index: pointer[Index] = index_of(engine, node)
        for at in range(node.piece_count):
            index.methods.remove(index, node.pieces[at].shape, node.pieces[at].hash)
        node.is_listed = False
        push_item(engine, address(engine.unlisted), address(node.entity), sizeof(int64_t))


@cython.cfunc
@cython.exceptval(check=False)
def list_pieces(engine: pointer[Engine]) -> cython.void:
    """The trees do not balance themselves, so a row of pieces must go in shuffled."""
    engine.found.count = 0
    for each in range(engine.unlisted.count):
        node: pointer[Node] = node_of(engine, cast(pointer[int64_t], engine.unlisted.items)[each])
        if node and not node.is_listed:
            node.is_listed = True
            for at in range(node.piece_count):
                append(engine, address(engine.found), node.pieces + at)
    engine.unlisted.count = 0
    pieces = cast(pointer[pointer[Piece]], engine.found.items)
    chance: uint64_t = 1
    for left in range(engine.found.count, 0, -1):
        chance = chance * cast(uint64_t, 6364136223846793005) + 1
        chosen: cython.Py_ssize_t = (chance >> 33) % left
        piece: pointer[Piece] = pieces[chosen]
        pieces[chosen] = pieces[left - 1]
        index: pointer[Index] = index_of(engine, piece.node)
        index.methods.insert(index, piece.shape, piece.hash)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def renew_index(engine: pointer[Engine]) -> cython.void:
    if atomic_load(address(engine.is_index_stale)):
        while atomic_exchange(address(engine.index_lock), 1):
            yield_thread()
        if engine.is_index_stale:  # Another searcher may have come first.
            engine.moving.methods.update_all(engine.moving)
            atomic_exchange(address(engine.is_index_stale), 0)
        atomic_exchange(address(engine.index_lock), 0)


@cython.cfunc
@cython.exceptval(check=False)
def note_found(within: p_void, shape: p_void, hint: uint32_t, data: p_void) -> uint32_t:
    """The trees' own bounds are wider, by an amount that depends on the past."""
    engine: pointer[Engine] = cast(pointer[Engine], data)
    piece: pointer[Piece] = cast(pointer[Piece], engine.library.shape_data(shape))
    if not piece.node.is_absent and meet(piece.bounds, cast(pointer[Bounds], within)[0]):
        append(engine, address(engine.found), piece)
    return hint


@cython.cfunc
@cython.exceptval(check=False)
def find_pieces(engine: pointer[Engine], bounds: Bounds, moving_too: cython.bint) -> cython.void:
    """Fill `found` with those that meet the bounds, in an order that depends on the past."""
    engine.found.count = 0
    engine.fixed.methods.find_within(engine.fixed, address(bounds), bounds, note_found, engine)
    if moving_too:
        renew_index(engine)
        moving: pointer[Index] = engine.moving
        moving.methods.find_within(moving, address(bounds), bounds, note_found, engine)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def found_at(engine: pointer[Engine], at: cython.Py_ssize_t) -> pointer[Piece]:
    return cast(pointer[Piece], item_at(address(engine.found), at))


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def compare_pieces(one: Constant, other: Constant) -> cython.int:
    a: pointer[Piece] = cast(pointer[pointer[Piece]], one)[0]
    b: pointer[Piece] = cast(pointer[pointer[Piece]], other)[0]
    return a.part - b.part if a.source == b.source else -1 if a.source < b.source else 1


@cython.cfunc
@cython.exceptval(check=False)
def sort_found(engine: pointer[Engine]) -> cython.void:
    if engine.found.count:
        qsort(engine.found.items, engine.found.count, sizeof(p_void), compare_pieces)
