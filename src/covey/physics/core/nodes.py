"""Bodies and their pieces: making them, placing them, and finding them."""

import cython
from cython import address, cast, double, p_char, p_void, pointer, sizeof
from cython.cimports.covey.ecs.core.threads import atomic_exchange, atomic_load, yield_thread
from cython.cimports.covey.physics.core.chipmunk import Body, Bounds, Index, Vec
from cython.cimports.covey.physics.core.layout import CHARACTER, Engine, Hull, List, Node, Piece
from cython.cimports.libc.stdint import int64_t, uint32_t, uintptr_t
from cython.cimports.libc.stdlib import calloc, free, qsort, realloc
from cython.cimports.libc.string import memset

if not cython.compiled:
    from .geometry import along, turned, vec

# A character stays this far from what stops it. Contacts count from twice as far.
SKIN = cython.declare(double, 0.1)


@cython.cfunc
@cython.exceptval(check=False)
def make_room(
    engine: pointer[Engine], items: pointer[List], count: cython.Py_ssize_t, size: cython.size_t
) -> cython.bint:
    if count > items.capacity:
        grown: p_char = cast(p_char, realloc(items.items, 2 * count * size))
        if not grown:
            engine.is_out_of_memory = True
            return False
        memset(grown + items.capacity * size, 0, (2 * count - items.capacity) * size)
        items.items, items.capacity = grown, 2 * count
    return True


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def extend(engine: pointer[Engine], items: pointer[List], size: cython.size_t) -> p_void:
    """A new last item, or NULL."""
    if items.count == items.capacity and not make_room(engine, items, items.count + 1, size):
        return cython.NULL
    items.count += 1
    return items.items + (items.count - 1) * size


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def append(engine: pointer[Engine], items: pointer[List], item: p_void) -> cython.void:
    last: pointer[p_void] = cast(pointer[p_void], extend(engine, items, sizeof(p_void)))
    if last:
        last[0] = item


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def item_at(items: pointer[List], at: cython.Py_ssize_t) -> p_void:
    return cast(pointer[p_void], items.items)[at]


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def node_of(engine: pointer[Engine], entity: int64_t) -> pointer[Node]:
    index: int64_t = cast(uint32_t, entity)
    if index >= engine.nodes.capacity:
        return cython.NULL
    node: pointer[Node] = cast(pointer[Node], item_at(address(engine.nodes), index))
    return node if node and node.entity == entity else cython.NULL


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def index_of(engine: pointer[Engine], node: pointer[Node]) -> pointer[Index]:
    return engine.moving if node.is_in_moving_index else engine.fixed


@cython.cfunc
@cython.exceptval(check=False)
def list_pieces(engine: pointer[Engine], node: pointer[Node], is_in: cython.bint) -> cython.void:
    index: pointer[Index] = index_of(engine, node)
    for at in range(node.piece_count):
        piece: pointer[Piece] = node.pieces + at
        if is_in:
            index.methods.insert(index, piece.shape, piece.hash)
        else:
            index.methods.remove(index, piece.shape, piece.hash)


@cython.cfunc
@cython.exceptval(check=False)
def drop_pieces(engine: pointer[Engine], node: pointer[Node]) -> cython.void:
    """The library's contacts name the shapes until its next step, so those are freed then."""
    list_pieces(engine, node, False)
    for at in range(node.piece_count):
        append(engine, address(engine.dead_shapes), node.pieces[at].shape)
        free(node.pieces[at].local_points)
    free(node.pieces)
    node.pieces, node.piece_count = cython.NULL, 0


@cython.cfunc
@cython.exceptval(check=False)
def drop_node(engine: pointer[Engine], node: pointer[Node]) -> cython.void:
    drop_pieces(engine, node)
    append(engine, address(engine.dead_bodies), node.body)
    cast(pointer[p_void], engine.nodes.items)[cast(uint32_t, node.entity)] = cython.NULL
    free(node)


@cython.cfunc
@cython.exceptval(check=False)
def free_the_dead(engine: pointer[Engine]) -> cython.void:
    for at in range(engine.dead_shapes.count):
        engine.library.free_shape(item_at(address(engine.dead_shapes), at))
    for at in range(engine.dead_bodies.count):
        engine.library.free_body(cast(pointer[Body], item_at(address(engine.dead_bodies), at)))
    engine.dead_shapes.count = engine.dead_bodies.count = 0


@cython.cfunc
def add_piece(engine: pointer[Engine], node: pointer[Node], described: tuple) -> cython.int:
    piece: pointer[Piece] = node.pieces + node.piece_count
    piece.entity, piece.part, points, piece.hull.radius, settings = described
    piece.friction, piece.restitution, piece.layers, piece.mask = settings[:4]
    piece.is_sensor, piece.is_one_way, is_asking = settings[4:]
    piece.interest = 3 if piece.is_sensor else 2 if is_asking else node.role == CHARACTER
    count: cython.int = len(points)
    local: pointer[Vec] = cast(pointer[Vec], calloc(2 * count, sizeof(Vec)))
    if not local:
        raise MemoryError
    for at in range(count):
        local[at] = vec(points[at][0], points[at][1])
    piece.node, piece.local_points, piece.is_hull_stale = node, local, True
    piece.hull.points, piece.hull.count = local + count, count
    radius: double = piece.hull.radius
    if node.role == CHARACTER and not piece.is_sensor:
        radius += 2 * SKIN
    if count == 1:
        piece.shape = engine.library.new_circle(node.body, radius, local[0])
    elif count == 2:
        piece.shape = engine.library.new_segment(node.body, local[0], local[1], radius)
    else:
        piece.shape = engine.library.new_polygon(node.body, count, local, radius)
    # The library names a contact's corners by this, so it must not depend on the past.
    piece.hash = cast(uintptr_t, piece.entity) * 1000003 + piece.part
    engine.library.set_shape_hash(piece.shape, piece.hash)
    engine.library.set_shape_data(piece.shape, piece)
    piece.bounds = engine.library.place_shape(piece.shape)
    index: pointer[Index] = index_of(engine, node)
    index.methods.insert(index, piece.shape, piece.hash)
    node.piece_count += 1
    return 0


@cython.cfunc
@cython.exceptval(check=False)
def move_node(engine: pointer[Engine], node: pointer[Node], origin: Vec, turn: Vec) -> cython.void:
    body: pointer[Body] = node.body
    body.origin, body.x_axis, body.y_axis = origin, turn, vec(-turn.y, turn.x)
    body.centre = along(origin, turned(body.local_centre, turn), 1)
    for at in range(node.piece_count):
        piece: pointer[Piece] = node.pieces + at
        piece.bounds, piece.is_hull_stale = engine.library.place_shape(piece.shape), True
        if not node.is_in_moving_index:
            engine.fixed.methods.update(engine.fixed, piece.shape, piece.hash)
    engine.is_index_stale |= node.is_in_moving_index


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def hold_still(body: pointer[Body]) -> cython.void:
    """Even a static body needs this: an infinite impulse would leave it a NaN velocity."""
    body.velocity = body.bias = vec(0, 0)
    body.spin = body.spin_bias = 0


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def place_points(piece: pointer[Piece], points: pointer[Vec]) -> cython.void:
    body: pointer[Body] = piece.node.body
    for at in range(piece.hull.count):
        points[at] = along(body.origin, turned(piece.local_points[at], body.x_axis), 1)


@cython.cfunc
@cython.exceptval(check=False)
def hull_of(piece: pointer[Piece]) -> pointer[Hull]:
    if piece.is_hull_stale:
        place_points(piece, piece.hull.points)
        piece.is_hull_stale = False
    return address(piece.hull)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def can_meet(a: pointer[Piece], b: pointer[Piece]) -> cython.bint:
    return (a.layers & b.mask) != 0 and (b.layers & a.mask) != 0


@cython.cfunc
@cython.exceptval(check=False)
def note_found(asker: p_void, shape: p_void, hint: uint32_t, data: p_void) -> uint32_t:
    engine: pointer[Engine] = cast(pointer[Engine], data)
    piece: pointer[Piece] = cast(pointer[Piece], engine.library.shape_data(shape))
    if not piece.node.is_absent:
        append(engine, address(engine.found), piece)
    return hint


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def compare_pieces(
    one: pointer[cython.const[cython.void]], other: pointer[cython.const[cython.void]]
) -> cython.int:
    a: pointer[Piece] = cast(pointer[pointer[Piece]], one)[0]
    b: pointer[Piece] = cast(pointer[pointer[Piece]], other)[0]
    return a.part - b.part if a.entity == b.entity else -1 if a.entity < b.entity else 1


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
def find_pieces(engine: pointer[Engine], bounds: Bounds) -> cython.void:
    """Fill `found`, in the order of entities, with at least those in the bounds."""
    renew_index(engine)
    engine.found.count = 0
    engine.fixed.methods.find_within(engine.fixed, engine, bounds, note_found, engine)
    engine.moving.methods.find_within(engine.moving, engine, bounds, note_found, engine)
    if engine.found.count:
        qsort(engine.found.items, engine.found.count, sizeof(p_void), compare_pieces)
