"""Bodies and their pieces: making them, placing them, and dropping them."""

import cython
from cython import address, cast, double, p_void, pointer, sizeof
from cython.cimports.covey.physics.core.chipmunk import Body, Bounds, Vec
from cython.cimports.covey.physics.core.layout import (
    CHARACTER,
    DYNAMIC,
    NONE,
    STATIC,
    Engine,
    Hull,
    Node,
    Piece,
)
from cython.cimports.libc.math import INFINITY, fabs
from cython.cimports.libc.stdint import int64_t, uint32_t, uint64_t, uintptr_t
from cython.cimports.libc.stdlib import calloc, free

if not cython.compiled:
    from .digests import digest_of_shape
    from .geometry import along, inradius_of, length_of, minus, turned, vec
    from .index import unlist
    from .lists import append, item_at, make_room, push_item

# A character stays this far from what stops it. Contacts count from twice as far.
SKIN = cython.declare(double, 0.1)


@cython.cfunc
def new_node(engine: pointer[Engine], entity: int64_t) -> pointer[Node]:
    index: int64_t = cast(uint32_t, entity)
    node: pointer[Node] = cython.NULL
    if make_room(engine, address(engine.nodes), index + 1, sizeof(p_void)):
        if make_room(engine, address(engine.active), index // 64 + 1, sizeof(uint64_t)):
            node = cast(pointer[Node], calloc(1, sizeof(Node)))
    if not node:
        raise MemoryError
    cast(pointer[p_void], engine.nodes.items)[index] = node
    node.entity, node.body = entity, engine.library.new_body()
    node.kind, node.is_absent, node.is_listed = STATIC, True, True
    return node


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def set_active(engine: pointer[Engine], entity: int64_t, is_active: cython.bint) -> cython.void:
    index: int64_t = cast(uint32_t, entity)
    if index // 64 < engine.active.capacity:
        word: pointer[uint64_t] = cast(pointer[uint64_t], engine.active.items) + index // 64
        bit: uint64_t = cast(uint64_t, 1) << (index % 64)
        word[0] = word[0] | bit if is_active else word[0] & ~bit


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def is_awake(node: pointer[Node]) -> cython.bint:
    return node.kind == DYNAMIC and not node.is_asleep


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def disturb(engine: pointer[Engine], node: pointer[Node]) -> cython.void:
    """Call this before and after a change, so that the next step looks at the sleepers nearby.

    What is awake needs none of it: it wakes all that it comes near.
    """
    if not engine.sleeper_count or is_awake(node):
        return
    if node.is_asleep:
        node.knows_surroundings = False
        set_active(engine, node.entity, True)
    if engine.disturbed.count > 1024 + 8 * engine.sleeper_count:  # No step may ever come.
        engine.is_all_disturbed = True
        return
    for at in range(node.piece_count):
        bounds: pointer[Bounds] = address(node.pieces[at].bounds)
        push_item(engine, address(engine.disturbed), bounds, sizeof(Bounds))


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def hold_still(body: pointer[Body]) -> cython.void:
    """Even a static body needs this: an infinite impulse would leave it a NaN velocity."""
    body.velocity = body.bias = vec(0, 0)
    body.spin = body.spin_bias = 0


@cython.cfunc
@cython.exceptval(check=False)
def set_kind(
    engine: pointer[Engine], node: pointer[Node], kind: cython.int, is_asleep: cython.bint
) -> cython.void:
    """It is left at rest, with an infinite mass."""
    body: pointer[Body] = node.body
    body.mass = body.moment = INFINITY
    body.inverse_mass = body.inverse_moment = 0
    hold_still(body)
    if kind == node.kind and is_asleep == node.is_asleep:
        return
    is_new_kind: cython.bint = kind != node.kind
    if is_new_kind:
        disturb(engine, node)
    engine.is_resting_stale |= not node.is_in_moving_index
    engine.sleeper_count += is_asleep - node.is_asleep
    node.kind, node.is_asleep, node.knows_surroundings = kind, is_asleep, False
    if node.is_in_moving_index != (kind != STATIC and not is_asleep):
        unlist(engine, node)
        node.is_in_moving_index = not node.is_in_moving_index
    if is_new_kind:
        disturb(engine, node)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def note_absence(node: pointer[Node]) -> cython.void:
    """A parent that is scaled to nothing leaves its children no room to move in."""
    is_flat: cython.bint = min(fabs(node.frame.scale.x), fabs(node.frame.scale.y)) < 1e-6
    node.is_absent = node.is_misshapen or node.pose_problem != NONE or is_flat


@cython.cfunc
@cython.exceptval(check=False)
def drop_pieces(engine: pointer[Engine], node: pointer[Node]) -> cython.void:
    """The library's contacts name the shapes until its next step, so those are freed then."""
    disturb(engine, node)
    unlist(engine, node)
    for at in range(node.piece_count):
        engine.interest_count -= node.pieces[at].interest != 0
        append(engine, address(engine.dead_shapes), node.pieces[at].shape)
        free(node.pieces[at].local_points)
    free(node.pieces)
    node.pieces, node.piece_count = cython.NULL, 0
    node.reach = node.extent = node.thickest = 0
    node.thinnest = INFINITY


@cython.cfunc
@cython.exceptval(check=False)
def drop_node(engine: pointer[Engine], node: pointer[Node]) -> cython.void:
    drop_pieces(engine, node)
    engine.sleeper_count -= node.is_asleep
    engine.is_resting_stale |= not node.is_in_moving_index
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
    """The node must be unlisted, and have its centre of mass."""
    piece: pointer[Piece] = node.pieces + node.piece_count
    piece.entity, piece.source, piece.part, points, piece.hull.radius, settings = described
    count: cython.int = len(points)
    local: pointer[Vec] = cast(pointer[Vec], calloc(2 * count, sizeof(Vec)))
    if not local:
        raise MemoryError
    for at in range(count):
        local[at] = vec(points[at][0], points[at][1])
    piece.node, piece.local_points, piece.is_hull_stale = node, local, True
    piece.hull.points, piece.hull.count = local + count, count
    take_settings(engine, piece, settings)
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
    piece.hash = cast(uintptr_t, piece.source) * 1000003 + piece.part
    engine.library.set_shape_hash(piece.shape, piece.hash)
    engine.library.set_shape_data(piece.shape, piece)
    piece.bounds = engine.library.place_shape(piece.shape)
    measure(node, piece)
    node.piece_count += 1
    return 0


@cython.cfunc
def take_settings(engine: pointer[Engine], piece: pointer[Piece], settings) -> cython.int:
    """Take in the ColliderValues of reading.py."""
    piece.friction, piece.restitution = settings.friction, settings.restitution
    piece.layers, piece.mask = settings.layers, settings.mask
    piece.is_sensor, piece.is_one_way = settings.sensor, settings.one_way
    is_asking: cython.bint = settings.report_contacts
    engine.interest_count -= piece.interest != 0
    piece.interest = 3 if piece.is_sensor else 2 if is_asking else piece.node.role == CHARACTER
    engine.interest_count += piece.interest != 0
    piece.digest = digest_of_shape(piece)
    return 0


@cython.cfunc
@cython.exceptval(check=False)
def measure(node: pointer[Node], piece: pointer[Piece]) -> cython.void:
    hull: Hull = local_hull(piece)
    piece.inradius = inradius_of(address(hull))
    node.thinnest = min(node.thinnest, piece.inradius)
    node.thickest = max(node.thickest, 0 if piece.is_sensor else piece.inradius)
    for at in range(hull.count):
        reach: double = length_of(minus(hull.points[at], node.body.local_centre))
        node.reach, node.extent = max(node.reach, reach), max(node.extent, reach + hull.radius)


@cython.cfunc
@cython.exceptval(check=False)
def move_node(engine: pointer[Engine], node: pointer[Node], origin: Vec, turn: Vec) -> cython.void:
    disturb(engine, node)
    body: pointer[Body] = node.body
    body.origin, body.x_axis, body.y_axis = origin, turn, vec(-turn.y, turn.x)
    body.centre = along(origin, turned(body.local_centre, turn), 1)
    for at in range(node.piece_count):
        piece: pointer[Piece] = node.pieces + at
        piece.bounds, piece.is_hull_stale = engine.library.place_shape(piece.shape), True
        if node.is_listed and not node.is_in_moving_index:
            engine.fixed.methods.update(engine.fixed, piece.shape, piece.hash)
    engine.is_index_stale |= node.is_in_moving_index
    disturb(engine, node)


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
def local_hull(piece: pointer[Piece]) -> Hull:
    return Hull(piece.local_points, piece.hull.count, piece.hull.radius)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def can_meet(a: pointer[Piece], b: pointer[Piece]) -> cython.bint:
    return a.node != b.node and (a.layers & b.mask) != 0 and (b.layers & a.mask) != 0


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def are_solid(a: pointer[Piece], b: pointer[Piece]) -> cython.bint:
    return not (a.is_sensor or b.is_sensor)
